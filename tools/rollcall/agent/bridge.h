#pragma once

#include "core/home/home.h"

namespace rollcall {

// Serves MCP on stdin and stdout until the input ends, a signal comes, or the harness is gone.
Result<int> run_bridge(const Home& home, bool presence);

}  // namespace rollcall
