// What a harness's own files say of a conversation, where its hooks say nothing.
#pragma once

#include "core/events/types.h"

namespace rollcall {

struct Observation {
  // Keeps the latest.
  void note_state(InstanceState next, Timestamp at, const std::string& how = {}) {
    if (at < state_at) return;
    if (!how.empty() || at - state_at > std::chrono::seconds(1)) outcome = how;
    if (outcome != "failed") failure.clear();
    state = next;
    state_at = at;
  }
  void note_failure(Timestamp at, std::string_view words) {
    note_state(InstanceState::kIdle, at, "failed");
    if (outcome == "failed") failure = words;
  }
  void note_context(int64_t used, int64_t window) {
    if (used > 0 && window > 0)
      context_percent = static_cast<int>(
          std::min(100.0, 100.0 * static_cast<double>(used) / static_cast<double>(window) + 0.5));
  }

  // The daemon copies these two from the transcript, once they are fit to be stored.
  std::string title;
  bool named = false;

  std::string model;  // These two are for a harness whose hooks lack them.
  std::string reply;
  std::string mode;  // Its permission mode, for the calls to come.
  bool bypass = false;
  InstanceState state = InstanceState::kUnknown;  // Of the whole terminal, with its sub-agents.
  Timestamp state_at;
  std::string outcome;  // Of the turn, if it is idle and that is known.
  std::string failure;
  Timestamp quiet_at;  // When no sub-agent was running.

  // These are news only once.
  std::optional<int> context_percent;
  events::Limits limits;

  std::vector<std::string> stopped_agents;
  std::string running_command;  // The one that it had asked leave for.
};

}  // namespace rollcall
