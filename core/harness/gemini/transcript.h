#pragma once

#include "core/harness/observation.h"

namespace rollcall {

ObservedFiles gemini_observed_files(const Facts& facts);
bool read_gemini_record(std::string_view line, Observation& seen);

}  // namespace rollcall
