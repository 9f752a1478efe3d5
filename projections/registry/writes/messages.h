// The messages that wakes leave, until they are handed over.
#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

struct WakeRequest {
  std::string instance_id;
  std::string message;
  events::WakePolicy policy = events::WakePolicy::kImmediate;
  std::string source;  // Set only by rollcall's own.
  std::string request_id;
};

Result<Decision> decide(const Registry& registry, const WakeRequest& request, const World& world);
// Puts its waiting messages into the reply, and records that they were handed over.
void add_messages(Decision& decision, const Instance& instance, const char* via);

void apply_wake(Instance& instance, const Event& event);

}  // namespace rollcall
