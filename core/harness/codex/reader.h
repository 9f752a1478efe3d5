#pragma once

#include "core/harness/transcript.h"

namespace rollcall {

TranscriptFormat codex_transcripts();

}  // namespace rollcall
