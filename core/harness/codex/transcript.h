#pragma once

#include "core/harness/observation.h"

namespace rollcall {

// Its ids, of threads and of turns, are version 7 UUIDs, which begin with the time in milliseconds.
std::optional<Timestamp> birth_of_thread(std::string_view id);

ObservedFiles codex_observed_files(const Facts& facts);
bool read_codex_record(std::string_view line, Observation& seen);
bool read_codex_summary(std::string_view text, const Facts& facts, Observation& seen);

}  // namespace rollcall
