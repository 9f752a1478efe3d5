// The two commands that a harness runs by itself. Neither may block, fail or slow its agent.
#pragma once

#include "tools/rollcall/command.h"

namespace rollcall {

Result<int> run_hook(Invocation& invocation);
Result<int> run_status_line(Invocation& invocation);

}  // namespace rollcall
