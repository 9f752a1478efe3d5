#pragma once

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// `ls --ids`. A shell runs it at each Tab, so it starts no daemon, hardly waits for one, and fails
// without a word.
Result<int> print_ids(Invocation& invocation);

}  // namespace rollcall
