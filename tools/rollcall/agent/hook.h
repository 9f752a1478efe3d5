// The two commands that a harness runs by itself. Neither may block, fail or slow its agent.
#pragma once

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// How long they wait for the daemon. With the spooling that follows, under half a second.
inline constexpr Duration kHookPatience(350);

// Reads stdin up to the end of the object, so that a harness that keeps the pipe open holds up
// nothing. `copy` gets the bytes.
Json read_payload(std::string* copy = nullptr);

Result<int> run_hook(Invocation& invocation);
Result<int> run_status_line(Invocation& invocation);

}  // namespace rollcall
