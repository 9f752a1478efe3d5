#pragma once

#include <string_view>

#include "core/json/json.h"

namespace rollcall {

// Dates come out as strings. An error names the line.
Result<Json> parse_toml(std::string_view text);

}  // namespace rollcall
