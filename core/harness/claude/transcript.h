#pragma once

#include "core/harness/observation.h"

namespace rollcall {

std::string_view inside_tag(std::string_view text, const std::string& tag);

ObservedFiles claude_observed_files(const Facts& facts);
bool read_claude_record(std::string_view line, Observation& seen);
bool read_claude_summary(std::string_view text, const Facts& facts, Observation& seen);

}  // namespace rollcall
