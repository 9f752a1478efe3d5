// An instance's own events and checkpoints. conversation/turn.h follows what they show.
#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

struct EmitRequest {
  std::string instance_id;
  std::string event_type;
  Json event_data;
};

struct CheckpointRequest : events::Checkpoint {
  std::string instance_id;
};

Result<Decision> decide(const Registry& registry, const EmitRequest& request, const World& world);
// A batch of given events, whose instances are as they were typed.
Result<Decision> decide_batch(const Registry& registry, std::vector<Draft> events,
                              const World& world);
Result<Decision> decide(const Registry& registry, const CheckpointRequest& request,
                        const World& world);
// Whether an event of this type brings a checkpoint with it.
inline bool is_milestone(std::string_view type) { return type == "epic_completed"; }
Status check_event_type(std::string_view type);
void add_event(Decision& decision, Draft event);

}  // namespace rollcall
