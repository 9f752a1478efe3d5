#pragma once

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// `rollcall run`: keeps another program on the roll while it runs, and gives its exit code.
Result<int> run_with_presence(Invocation& invocation);

}  // namespace rollcall
