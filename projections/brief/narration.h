#pragma once

#include <string>
#include <string_view>

#include "core/json/json.h"

namespace rollcall {

// What an event's data says, in a few words for a person. It holds users' text as it is.
std::string narrate(std::string_view type, const Json& data);

}  // namespace rollcall
