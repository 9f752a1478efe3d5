#pragma once

#include "projections/brief/brief.h"

namespace rollcall {

// The command that brings the instance back on this machine, by what its disk still has. `harness`
// is empty for the one that it ran in. Gives nothing if rollcall cannot start that.
std::string plan_resume(const Instance& instance, const std::string& harness,
                        std::vector<Warning>& warnings);
// The same for its own harness, to be run inside its sandbox. It does nothing on the host.
std::string plan_resume_inside(const Instance& instance);

}  // namespace rollcall
