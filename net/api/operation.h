// The operation table. HTTP routes, MCP tools, commands, argument checks and OpenAPI all come from
// it, so an operation is defined once.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/json/fields.h"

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
  std::vector<Field> arguments;
  std::string_view reply;  // A name in schemas.json.
  std::string_view media_type = kJsonType;

  bool has_id_in_path() const { return path.find("{id}") != std::string_view::npos; }
  bool takes(std::string_view argument) const;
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
