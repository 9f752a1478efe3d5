#pragma once

#include "core/harness/observation.h"

namespace rollcall {

ObservedFiles codex_observed_files(const Facts& facts);
bool read_codex_record(std::string_view line, Observation& seen);
bool read_codex_summary(std::string_view text, const Facts& facts, Observation& seen);

}  // namespace rollcall
