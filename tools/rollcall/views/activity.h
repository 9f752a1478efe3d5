#pragma once

#include "core/json/json.h"

namespace rollcall {

// Prints the reply to get_activity.
void show_activity(const Json& reply);

}  // namespace rollcall
