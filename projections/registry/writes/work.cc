#include "projections/registry/writes/work.h"

namespace rollcall {

Result<Decision> decide(const Registry& registry, const EmitRequest& request, const World& world) {
  TRY(check_event_type(request.event_type));
  const Instance& instance = *TRY(find_open(registry, request.instance_id, world));
  Decision decision;
  add_event(decision, instance.id, request.event_type, request.event_data);
  return decision;
}

Result<Decision> decide(const Registry& registry, const CheckpointRequest& request,
                        const World& world) {
  const Instance& instance = *TRY(find_open(registry, request.instance_id, world));
  Decision decision;
  decision.add_main({instance.id, events::Checkpoint{events::Trigger::kAgent, request.summary,
                                                     request.next_steps, request.work_state}});
  return decision;
}

Status check_event_type(std::string_view type) {
  if (!events::is_type(type)) {
    return invalid(
               "'event_type' must be in lower case: a letter, then up to 63 letters, digits or "
               "underscores, such as test_failed")
        .with("field", "event_type");
  }
  if (!events::is_reserved(type)) return ok();
  return invalid(
             "'event_type' may not start with instance_, checkpoint_, wake_ or log_: rollcall "
             "writes those itself")
      .with("field", "event_type");
}

void add_event(Decision& decision, const InstanceId& id, const std::string& type,
               const Json& data) {
  decision.add_main(Draft::given(id, type, data));
  if (type == "epic_completed")
    decision.add({id, events::Checkpoint{events::Trigger::kEpicCompleted, "Epic completed"}});
}

}  // namespace rollcall
