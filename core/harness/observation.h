// What a harness's own files say of a conversation, where its hooks say nothing.
#pragma once

#include <filesystem>

#include "core/events/types.h"

namespace rollcall {

struct ObservedFiles {
  std::filesystem::path transcript;  // Read on, a line at a time.
  std::filesystem::path summary;     // Read again whenever it changes. Either may be empty.
};

struct Observation {
  // Keeps the latest.
  void note_state(InstanceState next, Timestamp at, const std::string& how = {}) {
    if (at < state_at) return;
    if (!how.empty() || at - state_at > std::chrono::seconds(1)) outcome = how;
    state = next;
    state_at = at;
  }
  // A harness's own title never displaces a person's.
  void note_title(const std::string& text, bool by_person) {
    if (text.empty() || (named && !by_person)) return;
    title = text;
    named = by_person;
  }
  void note_context(int64_t used, int64_t window) {
    if (used > 0 && window > 0)
      context_percent = static_cast<int>(
          std::min(100.0, 100.0 * static_cast<double>(used) / static_cast<double>(window) + 0.5));
  }

  std::string title;
  bool named = false;
  std::string model;
  std::string reply;
  events::Work
      asked;  // The latest call that needed leave, for records that only say how that went.
  std::optional<int> context_percent;
  InstanceState state = InstanceState::kUnknown;  // Of the whole terminal, with its sub-agents.
  Timestamp state_at;
  std::string outcome;  // Of the turn, if it is idle and that is known.
  Timestamp quiet_at;   // When no sub-agent was running.

  // These are news only once.
  std::vector<events::Work> denied;
  std::vector<std::string> stopped_agents;
  std::string running_command;  // The one that it had asked leave for.
};

}  // namespace rollcall
