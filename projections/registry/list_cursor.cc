#include "projections/registry/list_cursor.h"

#include <algorithm>

#include "core/base/crypto.h"
#include "core/json/json.h"

namespace rollcall {
namespace {

// Base64's + / and = would need escaping in a URL.
std::string swap_letters(std::string text, std::string_view from, std::string_view to) {
  for (size_t i = 0; i < from.size(); ++i) std::ranges::replace(text, from[i], to[i]);
  return text;
}

}  // namespace

std::string ListCursor::after(const ListPosition& position) {
  const Json fields = {{"p", position.project_key},
                       {"t", format_time(position.last_heartbeat)},
                       {"i", position.instance_id}};
  return swap_letters(to_base64(dump(fields)), "+/=", "-_.");
}

Result<ListCursor> ListCursor::parse(std::string_view text) {
  const Json fields =
      parse_stored(from_base64(swap_letters(std::string(text), "-_.", "+/=")).value_or(""));
  const std::optional<Timestamp> time = read_time(text_at(fields, "t"));
  if (!time)
    return invalid("'cursor' must be the next_cursor of an earlier list").with("field", "cursor");
  ListCursor cursor;
  cursor.project_key_ = text_at(fields, "p");
  cursor.last_heartbeat_ = *time;
  cursor.instance_id_ = text_at(fields, "i");
  return cursor;
}

}  // namespace rollcall
