#pragma once

#include "projections/registry/decide.h"

namespace rollcall {

// Finds, links or registers the conversation's instance and appends what was reported, in one
// decision, so that a bridge and a hook that race still make one instance.
Result<Decision> decide_report(const Registry& registry, const Json& args, const World& world);

}  // namespace rollcall
