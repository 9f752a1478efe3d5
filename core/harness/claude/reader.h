#pragma once

#include "core/harness/transcript.h"

namespace rollcall {

TranscriptFormat claude_transcripts();

}  // namespace rollcall
