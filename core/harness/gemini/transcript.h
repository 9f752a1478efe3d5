#pragma once

#include "core/harness/observation.h"

namespace rollcall {

// Headless, what the start hook said comes back at the front of the prompt.
std::string_view without_hook_context(std::string_view prompt);
// A shell command that fails is no error to Gemini; it only says so in the text for the model.
bool went_well(std::string_view tool, std::string_view output);

ObservedFiles gemini_observed_files(const Facts& facts);
bool read_gemini_record(std::string_view line, Observation& seen);

}  // namespace rollcall
