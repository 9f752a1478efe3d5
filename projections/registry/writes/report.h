// What hooks, bridges and status lines say of a conversation.
#pragma once

#include "projections/registry/instance.h"
#include "projections/registry/writes/registration.h"

namespace rollcall {

struct Report : Registration {
  enum class Source { kBridge, kHook, kStatusline };
  BOOST_DESCRIBE_NESTED_ENUM(Source, kBridge, kHook, kStatusline)
  enum class Kind { kJoin, kStart, kRegister, kHeartbeat, kEvent, kCompacting, kEnd, kBriefed };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, kJoin, kStart, kRegister, kHeartbeat, kEvent, kCompacting, kEnd,
                             kBriefed)

  Source source = Source::kHook;
  Kind kind = Kind::kJoin;
  Process bridge;
  std::string instance_id;
  std::string resumes;
  std::string agent_id;
  std::string agent_type;
  std::string call_id;
  std::string cause;
  std::string model;
  std::string title;
  std::string event_type;
  Json event_data;
  std::optional<int> context_percent;
  Json limits;  // The data of an events::Limits.
  std::optional<InstanceState> state;
  std::string reason;
  bool ends_terminal = false;
  std::optional<Timestamp> occurred_at;
  bool take_messages = false;
  bool managed = false;
  std::string allowed;  // How the call of `call_id` was: once or always.

  // The daemon did not find its process, and has put its sandbox's first in that one's place.
  bool process_stands_in = false;

  bool from_bridge() const { return source == Source::kBridge; }
  bool spooled() const { return occurred_at.has_value(); }
  bool starts() const { return kind == Kind::kStart && cause != "compact"; }
  bool ends() const { return kind == Kind::kEnd; }
  bool may_reach(const Instance& instance) const {
    return !sandbox.is_guest || instance.profile->sandbox.id == sandbox.id;
  }
  bool is_prompt() const { return event_type == events::Prompt::kType; }
  // A bridge of its own harness process has only its environment to go by, which may be out of
  // date.
  bool session_is_a_guess() const { return from_bridge() && !process.shared; }
};

// Finds, links or registers the conversation's instance and appends what was reported, in one
// decision, so that a bridge and a hook that race still make one instance.
Result<Decision> decide(const Registry& registry, const Report& report, const World& world);

}  // namespace rollcall
