// The host's daemon cannot reach a guest's spool, so a process in the sandbox brings that to it.
#pragma once

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// In the background, unless one is at work.
Status start_courier(const Home& home);
// Sends what waits, in order. It ends when nothing does, or the daemon has been away for an hour.
Result<int> run_courier(Invocation& invocation);

}  // namespace rollcall
