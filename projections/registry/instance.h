// One agent, as the log so far describes it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "projections/registry/rated_tokens.h"
#include "projections/registry/work_state.h"

namespace rollcall {

// Whether it reports.
BOOST_DEFINE_ENUM_CLASS(InstanceStatus, kActive, kStale, kClosed)

// What is true of it, in one word, with the most urgent first. Tables and notices go by this.
BOOST_DEFINE_ENUM_CLASS(ShownAs, kWaiting, kLost, kGone, kWorking, kIdle, kActive, kStale, kClosed)

// Why it needs a person, with the most urgent first.
BOOST_DEFINE_ENUM_CLASS(Need, kNone, kPermission, kQuestion, kFailed, kCutOff, kDone)

// How its last turn was left, until it goes on.
struct TurnLeft {
  Need need = Need::kNone;  // Failed, cut off or done. It ends with the conversation too.
  Seq need_seq;             // The event that brought that about, until a person has looked.
  bool unseen = false;
  bool stopped_in_turn = false;
  std::string was_doing;  // When it stopped.
};
BOOST_DESCRIBE_STRUCT(TurnLeft, (), (need, need_seq, unseen, stopped_in_turn, was_doing))

// All else of an instance comes from its own events. This comes from theirs, and has no words.
struct FromSubagents {
  bool at_work = false;
  std::vector<RatedTokens> usage;
};
BOOST_DESCRIBE_STRUCT(FromSubagents, (), (at_work, usage))

// What registration and later links said. It seldom changes, so copies of an instance share it.
struct Profile : Facts {
  explicit Profile(Facts facts);

  std::string project_key;  // The project with its case folded.
};

// A wake that has not reached its agent yet.
struct Message {
  Seq seq;
  Timestamp time;
  std::string message;

  static constexpr std::string_view kNeverBlank = "seq time message";
};
BOOST_DESCRIBE_STRUCT(Message, (), (seq, time, message))

struct Instance : WorkState {
  InstanceId id;
  std::shared_ptr<const Profile> profile;
  InstanceStatus status = InstanceStatus::kActive;
  Ending ending = Ending::kUnknown;
  std::string reason;  // Why it is stale or closed.
  Timestamp created_at;
  Timestamp last_heartbeat;
  Timestamp closed_at;
  Seq heard_seq;    // Its last event that counted as a sign of life.
  Seq current_seq;  // Its last event of a caller's own type.
  Seq closed_seq;
  Seq context_seq;  // The event with its initial_context, which is too large to keep in memory.
  int context_percent = 0;
  std::string current_epic;
  bool context_reported = false;
  std::string first_prompt;  // These three are cut to a line.
  std::string last_prompt;
  std::string last_reply;
  std::string reply_end;  // The reply's last line, unless that is last_reply.
  std::string failure;
  TurnLeft turn_left;
  std::vector<RatedTokens> usage;
  bool has_usage_elsewhere = false;  // It was archived, or on another host.
  FromSubagents subagents;
  std::optional<Timestamp> last_progress;
  Timestamp last_begun;      // Its last prompt, or the start of its last call.
  Timestamp words_until;     // Its latest prompt, or the latest words that were found after that.
  Timestamp ended_at;        // When its ending became known.
  bool interrupted = false;  // A person ended its last turn.
  std::vector<Message> messages;
  bool compacted = false;   // Compaction was announced, and nothing has come of it yet.
  bool has_worked = false;  // It has an event that is more than a sign of life.
  bool has_erased = false;  // Some of its words were, and its transcript would bring them back.
  std::optional<Timestamp> imported_at;  // While it is known only from its transcript.
  bool conflict = false;                 // Only in fleet lists: another host has it open too.

  bool closed() const { return status == InstanceStatus::kClosed; }
  bool lost() const { return is_loss(ending); }
  bool process_ended() const;
  std::optional<bool> alive() const;
  // Its state, but that it is working for as long as it only waits for a sub-agent.
  InstanceState state_with_subagents() const;
  ShownAs shown_as() const;
  // Whether a person may be expected to look at how its turns end.
  bool is_attended() const { return !profile->seat.one_shot && profile->agent_id.empty(); }
  Need needs_you() const;
  // Whether it is a one-shot run that was ended in its turn.
  bool cut_short() const;
  // From when its time until archiving counts.
  Timestamp quiet_since() const;
  const std::string& title() const {
    return profile->title.empty() ? first_prompt : profile->title;
  }
  void note_turn_end(const events::TurnEnded& end);
  void end_as(Ending known, Timestamp time);
};
// For snapshots.
BOOST_DESCRIBE_STRUCT(Instance, (WorkState),
                      (id, status, ending, reason, created_at, last_heartbeat, closed_at, heard_seq,
                       current_seq, closed_seq, context_seq, context_percent, current_epic,
                       context_reported, first_prompt, last_prompt, last_reply, reply_end, failure,
                       turn_left, usage, has_usage_elsewhere, subagents, last_progress, last_begun,
                       words_until, ended_at, interrupted, messages, compacted, has_worked,
                       has_erased, imported_at))

namespace reasons {

inline constexpr const char* kTimeout = "timeout";
inline constexpr const char* kProcessGone = "process_gone";
inline constexpr const char* kReboot = "reboot";
inline constexpr const char* kHostSilent = "host_silent";

inline constexpr const char* kReplaced = "replaced";
inline constexpr const char* kClear = "clear";
inline constexpr const char* kBridgeEnded = "bridge_ended";
inline constexpr const char* kParentClosed = "parent_closed";

}  // namespace reasons

}  // namespace rollcall
