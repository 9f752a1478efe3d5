// Getting an agent back: which one is meant, and whether it may be taken.
#pragma once

#include "projections/registry/decide.h"
#include "projections/registry/listing.h"

namespace rollcall {

// `elsewhere` are instances that are not in the registry, because they are archived or on other
// hosts, in the order of their ids. The decision's reply has "before": the instance as it was,
// saved.
Result<Decision> decide_resume(const Registry& registry, const Instances& elsewhere,
                               const Json& args, const World& world);

// instance_alive, unless nothing is running as this instance. `attaching` is for a conversation
// that is ready to be it, to which one that was claimed for a launch is handed over.
Status check_resumable(const Instance& instance, bool attaching, const World& world);

}  // namespace rollcall
