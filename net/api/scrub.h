#pragma once

#include "core/home/config.h"

namespace rollcall {

// Whether a write's arguments place it in an excluded folder.
bool is_excluded(const Json& args, const Exclusion& exclusion);

// Removes from a write's arguments what must not be stored: secrets, the text of a request to
// erase, paths in excluded folders, and prompts and replies if those are not recorded. The same for
// the log and for the spool.
void scrub_arguments(Json& args, const Redactor& redactor, const Config& config);

// An agent that runs `rollcall erase` would record the text again as the command ends. A command
// may pipe it in from anywhere, so all of that goes; of prose, the line.
void drop_erase_request(std::string& text, bool is_command);

}  // namespace rollcall
