#pragma once

#include "core/harness/transcript.h"

namespace rollcall {

// Without what hooks have said before or after it, and the files that it names with an @.
std::string_view typed_into_gemini(std::string_view prompt);
// A shell command that fails is no error to Gemini; it only says so in the text for the model.
bool went_well(std::string_view tool, std::string_view output);

TranscriptFormat gemini_transcripts();

}  // namespace rollcall
