// An event is one line of JSON, hashed and served exactly as stored. docs/storage.md has the
// format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/crypto.h"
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

// Marks in a request_hash: of a caller's event whose data says that it was spooled, and of an event
// that was read from an old transcript.
inline constexpr std::string_view kNotSpooled = "+own";
inline constexpr std::string_view kImported = "+imported";

// The date to show for a moment at which the log's time and the machine's clock read so. The log's
// time cannot go back, so once a wrong clock has taken it ahead, the clock is nearer the truth.
inline Timestamp true_date(Timestamp log_time, Timestamp wall) {
  return log_time - wall > std::chrono::minutes(1) ? wall : log_time;
}

struct Erased {
  Hash leaf{};  // Of the line that stood here.
  Seq by;       // Its log_erased.
};

// The fields of an event, as views into its line. Fields that it lacks are empty.
struct EventLine {
  Seq seq;
  Timestamp time;
  std::string_view type;
  std::string_view instance_id;
  std::string_view request_id;  // As JSON, quotes included.
  // A hash of the request, to tell a retry from a conflict; "~" and a salt; and "+" and a mark that
  // no caller can forge. Each part may be missing.
  std::string_view request_hash;
  std::string_view request_digest;     // What erasing leaves of request_id.
  std::optional<Timestamp> wall_time;  // Only while the wall clock disagrees with `time`.
  std::optional<Erased> erased;
  std::string_view data;  // A JSON object.

  // Splits a line that to_line wrote. It does not look inside `data`.
  static std::optional<EventLine> parse(std::string_view line);
  std::string to_line() const;

  // When it was logged. Unlike `time`, it may be earlier than that of the event before.
  Timestamp date() const { return true_date(time, wall_time.value_or(time)); }
  bool is_about_the_log() const { return type.starts_with("log_"); }
  bool imported() const { return request_hash.ends_with(kImported); }
};

// Sixteen hex digits. `request_id` is as in EventLine.
std::string digest_of_request(std::string_view request_id);

}  // namespace rollcall
