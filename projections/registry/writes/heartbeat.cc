#include "projections/registry/writes/heartbeat.h"

#include "projections/registry/writes/messages.h"

namespace rollcall {

Result<Decision> decide(const Registry& registry, const HeartbeatRequest& request,
                        const World& world) {
  const Instance& instance = *TRY(find_open(registry, request.instance_id, world));
  Decision decision{.reply = {.stale = instance.status == InstanceStatus::kStale}};
  if (!request.address.type.empty() && request.address.type != instance.profile->address_type) {
    events::Linked linked;
    linked.address_type.set(request.address.type);
    decision.add({instance.id, std::move(linked)});
  }
  add_heartbeat(decision, instance.id, instance.context_percent, request);
  add_messages(decision, instance, "heartbeat");
  return decision;
}

void add_heartbeat(Decision& decision, const InstanceId& id, int previous_percent,
                   const events::Heartbeat& heartbeat) {
  decision.add_main({id, heartbeat});
  add_context_checkpoint(decision, id, previous_percent, heartbeat.context_percent.value_or(0));
}

void add_context_checkpoint(Decision& decision, const InstanceId& id, int previous_percent,
                            int percent) {
  constexpr int kCheckpointPercent = 80;
  if (previous_percent >= kCheckpointPercent || percent < kCheckpointPercent) return;
  decision.add({id, events::Checkpoint{events::Trigger::kContextThreshold,
                                       fmt::format("Context reached {}%", percent)}});
}

void apply_heartbeat(Instance& instance, const events::Heartbeat& heartbeat, Timestamp time) {
  if (heartbeat.context_percent) instance.context_percent = *heartbeat.context_percent;
  instance.context_reported |= heartbeat.context_percent.has_value();
  if (heartbeat.current_epic) instance.current_epic = *heartbeat.current_epic;
  if (heartbeat.state) instance.enter(*heartbeat.state, time);
}

}  // namespace rollcall
