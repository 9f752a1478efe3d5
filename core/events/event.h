// An event as a value: a Draft until it has its place in the log, and an Event from then on.
#pragma once

#include <span>

#include "core/events/line.h"
#include "core/events/types.h"

namespace rollcall {

// Whether a draft has been through the privacy gate. Only the gate can say that it has.
class PassMark {
 private:
  friend class PrivacyGate;
  bool is_set_ = false;
};

struct Draft {
  // A caller's own event, which is stored as it was given.
  static Draft given(InstanceId instance_id, std::string type, const Json& data);

  std::string_view type() const;
  std::string data() const;
  // What its request_hash ends with, where no caller can write.
  std::string_view mark() const;

  InstanceId instance_id;
  events::Body body;
  // When it happened, if it is imported or a finding, or else has waited in the spool since.
  std::optional<Timestamp> occurred_at;
  std::string given_type;
  std::string given_data;
  bool imported = false;
  PassMark passed;
};

struct Event : EventLine {
  // Reads the line's data.
  explicit Event(const EventLine& line);
  Event(const EventLine& line, events::Body body, std::optional<Timestamp> occurred_at)
      : EventLine(line), body(std::move(body)), occurred_at(occurred_at) {}

  template <class T>
  const T* as() const {
    return events::as<T>(body);
  }
  template <class... Types>
  bool is() const {
    return (std::holds_alternative<Types>(body) || ...);
  }
  // Whether the daemon saw it for itself as it happened, so that it is no sign of life.
  bool observed() const;
  // When it happened, which may be before it was logged.
  Timestamp moment() const { return occurred_at.value_or(date()); }

  events::Body body;
  std::optional<Timestamp> occurred_at;
};

// With any that it only read.
std::span<const events::File> files_changed_by(const Event& event);

}  // namespace rollcall
