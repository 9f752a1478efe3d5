// A transcript is ACCOUNT/session-state/SESSION/events.jsonl, with workspace.yaml beside it. Its
// sub-agents' records are among its own, each with an agentId.
#pragma once

#include "core/harness/harness.h"

namespace rollcall {

ObservedFiles copilot_observed_files(const Facts& facts);
bool read_copilot_record(std::string_view line, Observation& seen);
bool read_copilot_summary(std::string_view text, const Facts& facts, Observation& seen);
TranscriptFormat copilot_transcripts();

}  // namespace rollcall
