// Every user's harness will run the program, so whoever can change it can act as any of them.
#pragma once

#include "core/base/error.h"
#include "core/os/files.h"

namespace rollcall {

// Refuses unless only root can change the program, the daemon beside it, their libraries, and the
// folders and links on the way to each.
Status check_only_root_can_change(const Path& program);

}  // namespace rollcall
