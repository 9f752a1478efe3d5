#pragma once

#include "core/harness/transcript.h"

namespace rollcall {

// Without the files that `opencode run --file` puts after it, or what a sub-agent is told first.
std::string_view typed_into_opencode(std::string_view prompt);

TranscriptFormat opencode_transcripts();

}  // namespace rollcall
