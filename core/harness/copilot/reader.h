#pragma once

#include "core/harness/transcript.h"

namespace rollcall {

TranscriptFormat copilot_transcripts();

}  // namespace rollcall
