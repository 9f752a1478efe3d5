#pragma once

#include "core/harness/transcript.h"

namespace rollcall {

TranscriptFormat gemini_transcripts();

}  // namespace rollcall
