// Finds the processes of conversations that began before there were hooks to tell of them.
#pragma once

#include "core/harness/harness.h"
#include "core/os/files.h"
#include "core/redaction/redactor.h"
#include "projections/registry/instance.h"

namespace rollcall {

// `known` are all the harness's instances, and `account` is its folder. Where nothing names a
// process's conversation, it is the one in its folder that was written to since it started.
std::map<InstanceId, TerminalCandidate> find_running(const Harness& harness, const Path& account,
                                                     const std::vector<Instance>& known,
                                                     const Redactor& redactor);

}  // namespace rollcall
