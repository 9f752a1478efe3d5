// What a hook takes from its harness's files, where the payload says too little.
#pragma once

#include "core/harness/harness.h"

namespace rollcall {

// Adds the transcript's path, the reply, the true permission mode and the MCP server.
void complete_from_files(const Harness& harness, HookCall& call);

// Whether it is from a thread that the harness runs for itself.
bool is_internal(const Harness& harness, const HookCall& call);

}  // namespace rollcall
