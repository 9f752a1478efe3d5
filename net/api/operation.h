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

  bool has_id_in_path() const { return path.find("{id}") != std::string_view::npos; }
  bool takes(std::string_view argument) const;
};

// A field, and the member of a request that takes its value. A few are for the edge alone.
template <class Request>
struct Argument {
  Argument(Field field) : field(std::move(field)) {}
  template <class T, class Owner>
  Argument(T Owner::* member, Field given) : field(std::move(given)) {
    field.slot_in = [member](void* request) {
      return Slot::of(static_cast<Request*>(request)->*member);
    };
  }

  Field field;
};

// An operation whose arguments are the members of a Request.
template <class Request>
class Declared : public Operation {
 public:
  Declared(Operation operation, const std::vector<Argument<Request>>& all)
      : Operation(std::move(operation)) {
    arguments.reserve(all.size());
    for (const Argument<Request>& argument : all) arguments.push_back(argument.field);
  }

  // `given` holds them as a caller typed them.
  Result<Request> read(Json given, Timestamp now) const {
    Request request;
    TRY(read_request(arguments, {{}, std::move(given)}, now, &request));
    return request;
  }

  // The arguments that a client sends for it.
  Json encode(Request request) const {
    std::string text;
    write_request(text, arguments, &request, {}, KeyOrder::kAsGiven);
    return parse_stored(text);
  }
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

// The refusal of all but its own reports and briefs.
Error closed_to_guests();

}  // namespace rollcall
