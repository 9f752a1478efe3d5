#pragma once

#include "projections/registry/writes/registration.h"

namespace rollcall {

struct HeartbeatRequest : events::Heartbeat {
  std::string instance_id;
  GivenAddress address;
};

Result<Decision> decide(const Registry& registry, const HeartbeatRequest& request,
                        const World& world);
void add_heartbeat(Decision& decision, const InstanceId& id, int previous_percent,
                   const events::Heartbeat& heartbeat);
// If the context has just become nearly full.
void add_context_checkpoint(Decision& decision, const InstanceId& id, int previous_percent,
                            int percent);

void apply_heartbeat(Instance& instance, const events::Heartbeat& heartbeat, Timestamp time);

}  // namespace rollcall
