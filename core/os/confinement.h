// Running code that opens paths for itself, in a folder that someone untrusted can change.
#pragma once

#include <functional>
#include <vector>

#include "core/base/time.h"
#include "core/os/files.h"

namespace rollcall {

struct Bounds {
  std::vector<Path> folders;  // No link may be on the way to any.
  std::vector<Path> hidden;   // Places within them that are left out.
  std::vector<Path> files;    // Our own, which the code needs too.
};

// Runs the job on a thread that the kernel lets read nothing else, by Landlock. It fails where
// there is no Landlock, and with the detail "timed_out" if the job hangs. The job is then left
// behind, so it must own all that it uses.
Status run_confined(Bounds bounds, Duration patience, std::function<void()> job);

}  // namespace rollcall
