#pragma once

#include "core/harness/transcript.h"

namespace rollcall {

TranscriptFormat opencode_transcripts();

}  // namespace rollcall
