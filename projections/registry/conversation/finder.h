// Which instance a report is about. One conversation is one instance, whichever of bridge, hook and
// status line speaks first, and although a bridge may not know its conversation's id.
#pragma once

#include "projections/registry/writes/report.h"

namespace rollcall {

struct Conversation {
  const Instance* instance = nullptr;  // Null if there is none yet.
  bool returning = false;              // It had ended, or ran elsewhere, and is now back.
  const Instance* stand_in = nullptr;  // What a bridge registered before a hook knew better.
  bool handed_over = false;            // A new conversation goes on as it.
};

class ConversationFinder {
 public:
  ConversationFinder(const Registry& registry, const Report& report, const World& world)
      : registry_(registry), report_(report), world_(world) {}

  Conversation find() const;
  // The instance that last had the report's session, or this sub-agent of it.
  const Instance* of_session(std::string_view agent_id = {}) const;
  // The process that shows the conversation, if any. It is looked for at the first call.
  const TerminalCandidate* candidate() const;
  // A conversation can be open in two terminals, and a goodbye can come after it was reopened.
  bool may_end(const Instance& instance) const;
  // The instance that a /clear or a fork has just left, if this report starts the one after it.
  const Instance* find_previous() const;

 private:
  const Instance* of_process() const;
  const Instance* find_unnamed() const;
  const Instance* find_awaited() const;
  Conversation find_by_session() const;
  Conversation find_by_process() const;
  bool runs_elsewhere(const Instance& instance) const;
  bool has_new_client(const Instance& instance) const;
  bool continues(const Instance& instance) const;

  const Registry& registry_;
  const Report& report_;
  const World& world_;
  mutable std::optional<std::optional<TerminalCandidate>> candidate_;
};

}  // namespace rollcall
