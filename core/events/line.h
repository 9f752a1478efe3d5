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

inline constexpr std::string_view kRegistered = "instance_registered";
inline constexpr std::string_view kHeartbeat = "instance_heartbeat";
inline constexpr std::string_view kLinked = "instance_linked";
inline constexpr std::string_view kStale = "instance_stale";
inline constexpr std::string_view kResumed = "instance_resumed";
inline constexpr std::string_view kClosed = "instance_closed";
inline constexpr std::string_view kArchived = "instance_archived";
inline constexpr std::string_view kCheckpoint = "checkpoint_created";
inline constexpr std::string_view kWakeRequested = "wake_requested";
inline constexpr std::string_view kWakeDelivered = "wake_delivered";
inline constexpr std::string_view kWakeFailed = "wake_failed";
inline constexpr std::string_view kRecovery = "wake_recovery";
inline constexpr std::string_view kLogStarted = "log_started";
inline constexpr std::string_view kLogStopped = "log_stopped";
inline constexpr std::string_view kLogSealed = "log_sealed";
inline constexpr std::string_view kLogRestored = "log_restored";
inline constexpr std::string_view kLogGap = "log_gap";

inline constexpr std::string_view kPrompt = "prompt_submitted";
inline constexpr std::string_view kToolStarted = "tool_started";
inline constexpr std::string_view kToolFinished = "tool_finished";
inline constexpr std::string_view kInputRequested = "input_requested";
inline constexpr std::string_view kTurnEnded = "turn_ended";
inline constexpr std::string_view kCompacted = "context_compacted";

// [a-z][a-z0-9_]{0,63}
bool is_type(std::string_view text);
// Whether only rollcall itself may write this type.
bool is_reserved(std::string_view type);

}  // namespace events

// An event that has been decided on, and has no position or time yet.
struct Draft {
  Draft(std::string_view type, InstanceId instance_id, Json data = Json::object())
      : type(type), instance_id(std::move(instance_id)), data(std::move(data)) {}

  std::string type;
  InstanceId instance_id;
  Json data;
};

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
