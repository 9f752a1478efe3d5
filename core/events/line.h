// An event is one line of JSON, hashed and served exactly as stored. docs/storage.md has the
// format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/id.h"
#include "core/base/time.h"
#include "core/json/json.h"

namespace rollcall {

namespace events {

// [a-z][a-z0-9_]{0,63}
bool is_type(std::string_view text);
// Whether only rollcall itself may write this type.
bool is_reserved(std::string_view type);

}  // namespace events

// The fields of an event, as views into its line. Fields that it lacks are empty.
struct EventLine {
  Seq seq;
  Timestamp time;
  std::string_view type;
  std::string_view instance_id;
  std::string_view request_id;         // As JSON, quotes included.
  std::string_view request_hash;       // Of the request's content, to tell a retry from a conflict.
  std::optional<Timestamp> wall_time;  // Only while the wall clock disagrees with `time`.
  std::string_view data;               // A JSON object.

  // Splits a line that to_line wrote. It does not look inside `data`.
  static std::optional<EventLine> parse(std::string_view line);
  std::string to_line() const;
};

}  // namespace rollcall
