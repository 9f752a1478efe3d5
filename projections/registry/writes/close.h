#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

struct CloseRequest {
  std::string instance_id;
  std::string reason;
  std::string request_id;
};

Result<Decision> decide(const Registry& registry, const CloseRequest& request, const World& world);
// Closes its sub-agents too.
void add_close(Decision& decision, const Registry& registry, const Instance& instance,
               const events::Stop& stop);
// Closes one whose conversation or terminal goes on as another instance.
void add_replacement(Decision& decision, const Registry& registry, const Instance& instance);

// For instance_closed and instance_stale.
void apply_stop(Instance& instance, const Event& event);

}  // namespace rollcall
