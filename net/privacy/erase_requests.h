// An agent that runs `rollcall erase` would record the text again as the command ends.
#pragma once

#include <string>

#include "core/json/json.h"

namespace rollcall {

// A command may pipe the text in from anywhere, so all of that goes; of prose, the line.
void drop_erase_request(std::string& text, bool is_command);
// From each text in it.
void drop_erase_requests(Json& value, bool is_command = false);

}  // namespace rollcall
