#pragma once

#include "core/events/event.h"

namespace rollcall {

// What an event says, in a few words for a person. It holds users' text as it is.
std::string narrate(const Event& event, bool with_outcome = true);

// An object's fields, as "a=1 b=two".
std::string as_pairs(const Json& data);

}  // namespace rollcall
