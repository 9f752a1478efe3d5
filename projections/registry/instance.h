// One agent, as the log so far describes it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/id.h"
#include "core/events/facts.h"
#include "core/events/process.h"
#include "core/json/writer.h"

namespace rollcall {

// Whether it reports.
BOOST_DEFINE_ENUM_CLASS(InstanceStatus, kActive, kStale, kClosed)

// What registration and later links said. It seldom changes, so copies of an instance share it.
struct Profile {
  explicit Profile(const Json& all);

  Json facts() const { return parse_stored(facts_text); }

  std::string facts_text;
  std::string public_fields;  // Its part of a reply, as JSON fields.
  std::string project;
  std::string project_key;  // The project with its case folded.
  std::string type;
  std::string identity;
  std::string host;
  std::string harness;
  std::string session_id;
  std::string agent_id;  // Set for a harness's sub-agent.
  std::string address_type;
  InstanceId parent_id;
  std::vector<std::string> tags;
  Process process;
  Seat seat;
  std::optional<Terminal> terminal;  // Where it last was, once it has ended.
  BriefForm owed_brief = BriefForm::kNone;
  bool handover = false;    // It is held for a harness that is starting.
  bool hooked = false;      // A harness hook has reported for it.
  bool unroutable = false;  // Its boot envelope was unusable, so no wake may reach it.
};

// A wake that has not reached its agent yet.
struct Message {
  Seq seq;
  Timestamp time;
  std::string text;
};

struct Instance {
  InstanceId id;
  std::shared_ptr<const Profile> profile;
  InstanceStatus status = InstanceStatus::kActive;
  InstanceState state = InstanceState::kUnknown;
  Ending ending = Ending::kUnknown;
  std::string reason;  // Why it is stale or closed.
  Timestamp created_at;
  Timestamp last_heartbeat;
  Timestamp state_since;
  Timestamp closed_at;
  Seq heard_seq;  // Its last event that counted as a sign of life.
  Seq closed_seq;
  Seq context_seq;  // The event with its initial_context, which is too large to keep in memory.
  int context_percent = 0;
  std::string current_epic;
  std::string running_call;  // The id of the tool call in progress.
  std::vector<Message> messages;
  bool compacted = false;   // Compaction was announced, and nothing has come of it yet.
  bool has_worked = false;  // It has an event that is more than a sign of life.
  bool conflict = false;    // Only in fleet lists: another host has it open too.

  bool closed() const { return status == InstanceStatus::kClosed; }
  bool lost() const { return is_loss(ending); }
  bool process_ended() const;
  std::optional<bool> alive() const;

  // The public fields, with ages as they were at `now`.
  void write(ObjectWriter& writer, Timestamp now) const;
  std::string to_text(Timestamp now) const;

  // Everything, for snapshots.
  Json save() const;
  static Instance load(const Json& saved);
};

namespace reasons {

inline constexpr std::string_view kTimeout = "timeout";
inline constexpr std::string_view kProcessGone = "process_gone";
inline constexpr std::string_view kReboot = "reboot";
inline constexpr std::string_view kHostSilent = "host_silent";

inline constexpr std::string_view kReplaced = "replaced";
inline constexpr std::string_view kClear = "clear";
inline constexpr std::string_view kBridgeEnded = "bridge_ended";
inline constexpr std::string_view kParentClosed = "parent_closed";

}  // namespace reasons

}  // namespace rollcall
