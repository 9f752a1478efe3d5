// Waiting for signals, in place of handling them.
#pragma once

#include <functional>

#include "core/os/spawn.h"

namespace rollcall {

// Blocks SIGINT, SIGTERM and SIGHUP, and gives a descriptor that is readable once one has come.
// Call it before any thread starts.
Result<Descriptor> watch_ending_signals();

struct Supervised {
  int exit_code = 0;
  bool was_told_to_end = false;  // By a signal to this process, or the loss of its terminal.
};

// Runs a program in the foreground, passing signals on to it. `pulse` is called once `first_pulse`
// has passed, and says how long it is until its next call.
Result<Supervised> supervise(const Words& command, Duration first_pulse = std::chrono::years(100),
                             const std::function<Duration()>& pulse = {});

}  // namespace rollcall
