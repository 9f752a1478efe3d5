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
Result<Decision> decide(const Registry& registry, const CheckpointRequest& request,
                        const World& world);
Status check_event_type(std::string_view type);
void add_event(Decision& decision, const InstanceId& id, const std::string& type, const Json& data);

}  // namespace rollcall
