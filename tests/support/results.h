// Results and JSON, as tests want them.
#pragma once

#include <stdexcept>
#include <type_traits>

#include "core/json/json.h"

namespace rollcall {

// The value. An error ends the test, with its message.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(dump(result.error().to_json()));
  if constexpr (!std::is_void_v<T>) return std::move(result).value();
}

// The error's code, such as "not_found", or "ok".
template <class T>
std::string_view code_of(const Result<T>& result) {
  return result ? "ok" : name_of(result.error().code);
}

// The error as a reply's body, or null.
template <class T>
Json error_of(const Result<T>& result) {
  return result ? Json() : result.error().to_json();
}

inline Json json(std::string_view text) { return must(parse_json(text)); }

}  // namespace rollcall
