#include "projections/registry/writes/close.h"

namespace rollcall {

Result<Decision> decide(const Registry& registry, const CloseRequest& request, const World& world) {
  const Instance& instance = *TRY(find_for_write(registry, request.instance_id, world));
  if (instance.closed() && !instance.lost())
    return Decision{.subject = instance.id, .reply = {.seq = instance.closed_seq}};
  // This is also how a person says that a lost one is not wanted back.
  const bool quit = instance.profile->seat.front || instance.lost();
  Decision decision;
  add_close(decision, registry, instance,
            {request.reason, quit ? Ending::kQuit : Ending::kUnknown});
  return decision;
}

void add_close(Decision& decision, const Registry& registry, const Instance& instance,
               const events::Stop& stop) {
  for (const Instance* child : registry.open_subagents(instance))
    decision.add({child->id, events::Closed{{reasons::kParentClosed}}});
  decision.add_main({instance.id, events::Closed{stop}});
}

void add_replacement(Decision& decision, const Registry& registry, const Instance& instance) {
  add_close(decision, registry, instance,
            {reasons::kReplaced, instance.profile->seat.front ? Ending::kQuit : Ending::kUnknown});
}

void apply_stop(Instance& instance, const Event& event) {
  const events::Stop& stop = *event.as<events::Stop>();
  instance.status = event.is<events::Closed>() ? InstanceStatus::kClosed : InstanceStatus::kStale;
  instance.reason = stop.reason;
  instance.end_as(stop.ending, event.date());
  if (!instance.closed()) return;
  instance.closed_at = event.date();
  instance.closed_seq = event.seq;
  instance.enter(InstanceState::kUnknown, event.date());
}

}  // namespace rollcall
