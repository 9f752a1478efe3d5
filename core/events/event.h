// An event as a value: a Draft until it has its place in the log, and an Event from then on.
#pragma once

#include "core/events/line.h"
#include "core/events/types.h"

namespace rollcall {

struct Draft {
  // A caller's own event, which is stored as it was given.
  static Draft given(InstanceId instance_id, std::string type, Json data);

  std::string_view type() const;
  std::string data() const;
  // Whether a caller's data says that it waited in the spool, and it did not.
  bool poses_as_spooled() const;

  InstanceId instance_id;
  events::Body body;
  std::optional<Timestamp> spooled_at;  // When it happened, if it has waited in the spool since.
  std::string given_type;
  Json given_data;
};

// Ends the request_hash of an event that poses as spooled, since no caller can write there.
inline constexpr std::string_view kNotSpooled = "+own";

struct Event : EventLine {
  // Reads the line's data.
  explicit Event(const EventLine& line);
  Event(const EventLine& line, events::Body body, std::optional<Timestamp> spooled_at)
      : EventLine(line), body(std::move(body)), spooled_at(spooled_at) {}

  template <class T>
  const T* as() const {
    return events::as<T>(body);
  }
  template <class... Types>
  bool is() const {
    return (std::holds_alternative<Types>(body) || ...);
  }
  // Whether the daemon saw it for itself, so that it is no sign of life.
  bool observed() const;
  // When it happened, which may be before it was logged.
  Timestamp moment() const { return spooled_at.value_or(time); }

  events::Body body;
  std::optional<Timestamp> spooled_at;
};

}  // namespace rollcall
