// Which instance a report is about. One conversation is one instance, whichever of bridge, hook and
// status line speaks first, and although a bridge may not know its conversation's id.
#pragma once

#include "projections/registry/decide.h"

namespace rollcall {

// The arguments of POST /v1/reports.
class Report {
 public:
  explicit Report(const Json& args);

  const Json& args() const { return args_; }
  const Json& facts() const { return facts_; }
  bool is(std::string_view kind) const { return text_at(args_, "kind") == kind; }
  bool from_bridge() const { return text_at(args_, "source") == "bridge"; }
  bool from_hook() const { return text_at(args_, "source") == "hook"; }
  bool spooled() const { return has(args_, "occurred_at"); }
  const std::string& harness() const { return text_at(at(facts_, "harness"), "name"); }
  const std::string& session_id() const { return text_at(at(facts_, "harness"), "session_id"); }
  const Process& process() const { return process_; }
  bool starts() const { return is("start") && text_at(args_, "cause") != "compact"; }
  bool is_prompt() const { return text_at(args_, "event_type") == events::kPrompt; }

  // The process that shows its conversation. It is looked for at the first call.
  const std::optional<Sighting>& sighting(const Registry& registry, const World& world) const;
  // A bridge of its own harness process has only its environment to go by, which may be out of
  // date.
  bool session_is_a_guess() const { return from_bridge() && !process_.shared; }

  // Marks an event's data as having waited in the spool, if this report did.
  Json stamp(Json data) const;

 private:
  const Json& args_;
  Json facts_;
  Process process_;
  mutable std::optional<std::optional<Sighting>> sighting_;
};

struct Conversation {
  const Instance* instance = nullptr;  // Null if there is none yet.
  bool returning = false;              // It had ended, or ran elsewhere, and is now back.
  const Instance* stand_in = nullptr;  // What a bridge registered before a hook knew better.
  bool handed_over = false;            // A new conversation goes on as it.
};

Conversation find_conversation(const Registry& registry, const Report& report, const World& world);

// A conversation can be open in two terminals, and a goodbye can come after it was reopened.
bool may_end(const Instance& instance, const Report& report, const World& world);

// The instance that a /clear has just ended, if this report starts the one after it.
const Instance* find_cleared(const Registry& registry, const Report& report);

}  // namespace rollcall
