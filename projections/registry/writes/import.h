// What was read from a transcript, on its way into the log, and what it changes there.
#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

// The news of one conversation or sub-agent.
struct ImportedPart {
  InstanceId id;            // Empty if the log has no instance for it.
  Facts facts;              // For a new one.
  std::string forked_from;  // A session, for a new one whose previous_id is not known.
  Timestamp begun;
  Timestamp ended;
  bool is_overhead = false;   // It has only requests that the harness made for itself.
  bool is_continued = false;  // An earlier part of this import was of the same instance.
  std::vector<Draft> drafts;  // With no instance yet.
};

// Events in one commit. Other writes wait behind each.
inline constexpr size_t kImportedAtOnce = 500;

// A new one is registered and closed within the first kImportedAtOnce drafts. Refused if a hook has
// registered it meanwhile.
Result<Decision> decide_import(const Registry& registry, ImportedPart part, const World& world);

// For an imported conversation whose process was found.
Draft found_running(const Instance& instance, const TerminalCandidate& candidate, Timestamp now);

// It tells of the past, so it changes no state, and nothing that a later event has said.
void apply_imported(Instance& instance, const Event& event);

}  // namespace rollcall
