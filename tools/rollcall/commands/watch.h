#pragma once

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// `rollcall ls --watch`. It goes on until it is interrupted, and outwaits a daemon that is away.
Result<int> watch_instances(Invocation& invocation);

}  // namespace rollcall
