#pragma once

#include "core/redaction/redactor.h"

namespace rollcall {

// Removes from a write's arguments what must not be stored: secrets, and prompts and replies if
// those are not recorded. The same for the log and for the spool.
void scrub_arguments(Json& args, const Redactor& redactor, bool record_prompts,
                     bool record_replies);

}  // namespace rollcall
