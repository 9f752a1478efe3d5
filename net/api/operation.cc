#include "net/api/operation.h"

#include <algorithm>
#include <cassert>

#include "core/base/text.h"

namespace rollcall {
namespace {

// What stands for "{id}" if the path fits the pattern, which is empty for a pattern without one.
std::optional<std::string_view> match(std::string_view pattern, std::string_view path) {
  const size_t hole = pattern.find('{');
  if (hole == std::string_view::npos)
    return pattern == path ? std::optional<std::string_view>("") : std::nullopt;
  const std::string_view after = pattern.substr(hole + 4);
  if (path.size() <= hole + after.size() || !path.starts_with(pattern.substr(0, hole)) ||
      !path.ends_with(after)) {
    return std::nullopt;
  }
  const std::string_view id = path.substr(hole, path.size() - hole - after.size());
  return id.find('/') == std::string_view::npos ? std::optional(id) : std::nullopt;
}

}  // namespace

bool Operation::takes(std::string_view argument) const {
  return std::ranges::count(arguments, argument, &Field::name) > 0;
}

const Operation& operation_named(std::string_view name) {
  const auto found = std::ranges::find(operations(), name, &Operation::name);
  assert(found != operations().end());
  return *found;
}

Result<Route> find_route(std::string_view method, std::string_view path) {
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  std::vector<std::string> allowed;
  for (const Operation& operation : operations()) {
    const auto id = match(operation.path, path);
    if (id && operation.method == method) return Route{&operation, *id};
    if (id) allowed.emplace_back(operation.method);
  }
  if (allowed.empty()) return fail(Code::kNotFound, "No such route; /openapi.json lists them");
  const std::string allow = join(allowed, ", ");
  return fail(Code::kMethodNotAllowed, "This route takes only {}", allow).with("allow", allow);
}

Error closed_to_guests() {
  return fail(Code::kForbidden,
              "From a sandbox, only hooks can report, and `brief` needs the full id of an agent "
              "that runs there. Do this on the host");
}

}  // namespace rollcall
