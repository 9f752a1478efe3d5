// Expected failures. Programmer errors assert instead.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <boost/outcome/basic_result.hpp>
#include <boost/outcome/try.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace rollcall {

using Json = nlohmann::ordered_json;

enum class Code {
  kInvalidArgument,
  kUnauthorized,
  kForbidden,
  kNotFound,
  kMethodNotAllowed,
  kAmbiguous,
  kInstanceClosed,
  kInstanceAlive,
  kRequestConflict,
  kWrongSeq,
  kNoAddress,
  kLogChanged,
  kTooLarge,
  kOverloaded,
  kUnavailable,
  kInternal,
};

std::string_view name_of(Code code);
int http_status(Code code);

struct Error {
  Code code = Code::kInternal;
  std::string message;  // Names the cause and, where there is one, the fix.
  Json details;         // More fields for the reply, or null.

  Error with(const std::string& key, Json value) &&;

  // The reply body, {"error", "code", ...details}, and its inverse.
  Json to_json() const;
  static Error from_json(const Json& body);
};

template <class... Args>
Error fail(Code code, fmt::format_string<Args...> format, Args&&... args) {
  return Error{code, fmt::format(format, std::forward<Args>(args)...), {}};
}

template <class... Args>
Error invalid(fmt::format_string<Args...> format, Args&&... args) {
  return fail(Code::kInvalidArgument, format, std::forward<Args>(args)...);
}

// "Cannot <action>: <what errno says>".
Error system_failure(std::string_view action);

template <class T>
using Result = boost::outcome_v2::basic_result<T, Error, boost::outcome_v2::policy::terminate>;
using Status = Result<void>;

inline Status ok() { return boost::outcome_v2::success(); }

}  // namespace rollcall

// Evaluates to the value of a Result, or returns its error from the enclosing function. Returning
// from the middle of a braced initializer leaks the members before it, so name the value first.
#define TRY(...) BOOST_OUTCOME_TRYX(__VA_ARGS__)
