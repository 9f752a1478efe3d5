#include "core/base/error.h"

#include <array>
#include <cerrno>
#include <system_error>

#include "core/json/json.h"

namespace rollcall {
namespace {

struct CodeRow {
  std::string_view name;
  int status;
};

// In the order of the enum.
constexpr auto kCodes = std::to_array<CodeRow>({
    {"invalid_argument", 400},
    {"unauthorized", 401},
    {"forbidden", 403},
    {"not_found", 404},
    {"method_not_allowed", 405},
    {"ambiguous", 409},
    {"instance_closed", 409},
    {"instance_alive", 409},
    {"request_conflict", 409},
    {"wrong_seq", 409},
    {"no_address", 409},
    {"log_changed", 409},
    {"too_large", 413},
    {"overloaded", 503},
    {"unavailable", 503},
    {"internal", 500},
});
static_assert(kCodes.size() == static_cast<size_t>(Code::kInternal) + 1);

}  // namespace

std::string_view name_of(Code code) { return kCodes[static_cast<size_t>(code)].name; }
int http_status(Code code) { return kCodes[static_cast<size_t>(code)].status; }

Error Error::with(const std::string& key, Json value) && {
  details[key] = std::move(value);
  return std::move(*this);
}

Json Error::to_json() const {
  Json body = {{"error", message}, {"code", name_of(code)}};
  if (details.is_object()) body.update(details);
  return body;
}

Error Error::from_json(const Json& body) {
  Error error{Code::kInternal, text_at(body, "error"), without(body, {"error", "code"})};
  for (size_t i = 0; i < kCodes.size(); ++i) {
    if (kCodes[i].name == text_at(body, "code")) error.code = static_cast<Code>(i);
  }
  return error;
}

Error system_failure(std::string_view action) {
  return fail(Code::kUnavailable, "Cannot {}: {}", action, std::generic_category().message(errno));
}

}  // namespace rollcall
