#include "projections/registry/list_cursor.h"

#include <algorithm>

#include "core/base/crypto.h"

namespace rollcall {
namespace {

// Base64's + / and = would need escaping in a URL.
std::string swap_letters(std::string text, std::string_view from, std::string_view to) {
  for (size_t i = 0; i < from.size(); ++i) std::ranges::replace(text, from[i], to[i]);
  return text;
}

}  // namespace

std::string ListCursor::text() const {
  return swap_letters(to_base64(encode(*this)), "+/=", "-_.");
}

Result<ListCursor> ListCursor::parse(std::string_view text) {
  auto cursor =
      decode<ListCursor>(from_base64(swap_letters(std::string(text), "-_.", "+/=")).value_or(""));
  if (cursor.t) return cursor;
  return invalid("'cursor' must be the next_cursor of an earlier list").with("field", "cursor");
}

}  // namespace rollcall
