#pragma once

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// The limit for a list that is to be put in another order than the daemon's.
inline constexpr int kWholeRoll = 100'000;

// It goes on until it is left or interrupted, and outwaits a daemon that is away.
Result<int> watch_roll(Invocation& invocation, bool all);

}  // namespace rollcall
