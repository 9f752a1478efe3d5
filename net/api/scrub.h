#pragma once

#include "core/redaction/redactor.h"

namespace rollcall {

// Removes from a write's arguments what must not be stored: secrets, and the text of prompts if
// those are not recorded. The same for the log and for the spool.
void scrub_arguments(Json& args, const Redactor& redactor, bool record_prompts);

}  // namespace rollcall
