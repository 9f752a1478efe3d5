#include "projections/registry/writes/work.h"

#include "core/json/fields.h"

namespace rollcall {
namespace {

Status add_emitted(Decision& decision, const Registry& registry, GivenEvent&& event,
                   const World& world) {
  TRY(check_event_type(event.draft.given_type));
  const Instance& instance = *TRY(find_open(registry, event.draft.instance_id.text(), world));
  if (event.expected_seq && event.expected_seq != instance.current_seq) {
    return fail(Code::kWrongSeq,
                "Instance {} is at seq {}, not {}; read its newer events, and decide again",
                instance.id.text(), instance.current_seq.value, event.expected_seq->value)
        .with("current_seq", instance.current_seq.value);
  }
  event.draft.instance_id = instance.id;
  add_event(decision, std::move(event.draft));
  return ok();
}

}  // namespace

GivenEvent GivenEvent::of(const OwnEvent& event) {
  return {Draft::given(InstanceId(event.instance_id), event.event_type, event.event_data),
          event.expected_seq};
}

Result<Decision> decide(const Registry& registry, const EmitRequest& request, const World& world) {
  Decision decision;
  TRY(add_emitted(decision, registry, GivenEvent::of(request), world));
  return decision;
}

Result<Decision> decide_batch(const Registry& registry, std::vector<GivenEvent> events,
                              const World& world) {
  if (events.empty()) return invalid("'events' is empty").with("field", "events");
  Decision decision;
  decision.drafts.reserve(events.size());
  for (size_t i = 0; i < events.size(); ++i) {
    if (const Status added = add_emitted(decision, registry, std::move(events[i]), world); !added)
      return about_item(added.error(), i);
  }
  decision.main = 0;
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

void add_event(Decision& decision, Draft event) {
  decision.add_main(std::move(event));
  if (is_milestone(decision.drafts.back().given_type))
    decision.add(
        {decision.subject, events::Checkpoint{events::Trigger::kEpicCompleted, "Epic completed"}});
}

}  // namespace rollcall
