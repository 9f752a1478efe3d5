#pragma once

#include <functional>

#include "core/os/spawn.h"

namespace rollcall {

struct Supervised {
  int exit_code = 0;
  bool was_told_to_end = false;  // By a signal to this process, or the loss of its terminal.
};

// Runs a program in the foreground, passing signals on to it. `pulse` is called once `first_pulse`
// has passed, and says how long it is until its next call.
Supervised supervise(const Words& command, Duration first_pulse = std::chrono::years(100),
                     const std::function<Duration()>& pulse = {});

}  // namespace rollcall
