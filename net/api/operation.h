// The operation table. HTTP routes, MCP tools, commands, argument checks and OpenAPI all come from
// it, so an operation is defined once.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/json/fields.h"
#include "projections/registry/decision.h"

namespace rollcall {

enum class Access {
  kOpen,        // No token.
  kRead,        // Either token.
  kWrite,       // The full token.
  kSocketOnly,  // Not on TCP at all.
};

inline constexpr std::string_view kJsonType = "application/json";
inline constexpr std::string_view kLinesType = "application/x-ndjson";
inline constexpr std::string_view kTextType = "text/plain; charset=utf-8";
inline constexpr std::string_view kPrometheusType = "text/plain; version=0.0.4; charset=utf-8";

using Decide = std::function<Result<Decision>(const Registry&, const Json& args, const World&)>;

struct Operation {
  std::string_view name;
  std::string_view method;
  std::string_view path;  // "{id}" in it stands for the argument instance_id.
  int status = 200;
  Access access = Access::kRead;
  bool is_tool = false;
  std::string_view title;
  std::string_view description;
  // All that a model is told of the tool, in every request. It covers what names leave unsaid.
  std::string_view for_models;
  std::string_view media_type = kJsonType;
  std::vector<Field> arguments;
  Decide decide;  // Set if its request has a `decide`. Such an operation needs no handler.

  bool has_id_in_path() const { return path.find("{id}") != std::string_view::npos; }
  bool takes(std::string_view argument) const;
};

// A field, and the member of a request that takes its value. A few are for the edge alone.
template <class Request>
struct Argument {
  Argument(Field field) : field(std::move(field)) {}
  template <class T, class Owner>
  Argument(T Owner::* member, Field field)
      : field(std::move(field)),
        read([member](const Json& value, Request& request) {
          codec::read(TreeView{value}, request.*member);
        }),
        write([member](const Request& request) {
          return codec::is_blank(request.*member) ? Json() : as_json(request.*member);
        }) {}

  Field field;
  std::function<void(const Json&, Request&)> read;
  std::function<Json(const Request&)> write;
};

template <class Request>
constexpr bool kDecidable = requires(Request request) { decide(Registry(), request, World()); };

template <class Request>
Decide decider(const std::function<Request(const Json&)>& decode) {
  return [decode](const Registry& registry, const Json& args, const World& world) {
    return decide(registry, decode(args), world);
  };
}

// An operation, and how its checked arguments become its request.
template <class Request>
class Declared : public Operation {
 public:
  Declared(Operation operation, const std::vector<Argument<Request>>& all)
      : Operation(std::move(operation)) {
    for (const Argument<Request>& argument : all) arguments.push_back(argument.field);
    decode = [all](const Json& checked) {
      Request request;
      for (const auto& [key, value] : checked.get_ref<const Json::object_t&>()) {
        for (const Argument<Request>& argument : all) {
          if (argument.read && argument.field.name == key) argument.read(value, request);
        }
      }
      return request;
    };
    encode = [all](const Request& request) {
      Json args = Json::object();
      for (const Argument<Request>& argument : all) {
        if (argument.write) put(args, std::string(argument.field.name), argument.write(request));
      }
      return args;
    };
    if constexpr (kDecidable<Request>) decide = decider(decode);
  }

  std::function<Request(const Json& checked)> decode;
  std::function<Json(const Request&)> encode;
};

std::span<const Operation> operations();
// The name must be in the table.
const Operation& operation_named(std::string_view name);

struct Route {
  const Operation* operation = nullptr;
  std::string_view id;  // What stood for "{id}", still percent-encoded.
};

// not_found, or method_not_allowed with the detail "allow".
Result<Route> find_route(std::string_view method, std::string_view path);

}  // namespace rollcall
