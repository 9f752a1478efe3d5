// Getting an agent back: which one is meant, whether it may be taken, and the command that does it.
#pragma once

#include "projections/decide.h"
#include "projections/listing.h"

namespace rollcall {

// `elsewhere` are instances that are not in the registry, because they are archived or on other
// hosts, in the order of their ids. The decision's reply has "before": the instance as it was,
// saved.
Result<Decision> decide_resume(const Registry& registry, const Instances& elsewhere,
                               const Json& args, const World& world);

// instance_alive, unless nothing is running as this instance. `attaching` is for a conversation
// that is ready to be it, to which one that was claimed for a launch is handed over.
Status check_resumable(const Instance& instance, bool attaching, const World& world);

struct ResumePlan {
  std::string harness;  // Empty for the one that it ran in.
  std::string folder;   // Empty to stay where the user is.
  bool has_transcript = true;
};

// For a POSIX shell. Empty if the harness is not one that rollcall knows how to start.
std::string resume_command(const Instance& instance, const ResumePlan& plan);

}  // namespace rollcall
