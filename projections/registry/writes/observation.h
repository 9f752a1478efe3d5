#pragma once

#include "core/harness/observation.h"
#include "projections/registry/decision.h"

namespace rollcall {

// Adds the events for what was observed of a conversation and its hooks have not told.
void add_observation(Decision& decision, const Registry& registry, const Instance& instance,
                     const Observation& seen);

// Adds what is news of the limits that an instance was told of.
void add_limits(Decision& decision, const Registry& registry, const InstanceId& id,
                const HarnessFacts& harness, events::Limits told, Timestamp now);

}  // namespace rollcall
