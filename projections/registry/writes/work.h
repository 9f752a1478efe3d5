// An instance's own events and checkpoints. conversation/turn.h follows what they show.
#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

struct OwnEvent {
  std::string instance_id;
  std::string event_type;
  Json event_data;
  std::optional<Seq> expected_seq;
};
BOOST_DESCRIBE_STRUCT(OwnEvent, (), (instance_id, event_type, event_data, expected_seq))

struct EmitRequest : OwnEvent {
  std::string request_id;
};

struct BatchRequest {
  std::vector<OwnEvent> events;
  std::string request_id;
};

// One that is ready to be decided, with its instance as that was typed.
struct GivenEvent {
  static GivenEvent of(const OwnEvent& event);

  Draft draft;
  std::optional<Seq> expected_seq;
};

struct CheckpointRequest : events::Checkpoint {
  std::string instance_id;
  std::string request_id;
};

Result<Decision> decide(const Registry& registry, const EmitRequest& request, const World& world);
// Each expected_seq is held against the registry as it was before the batch.
Result<Decision> decide_batch(const Registry& registry, std::vector<GivenEvent> events,
                              const World& world);
Result<Decision> decide(const Registry& registry, const CheckpointRequest& request,
                        const World& world);
// Whether an event of this type brings a checkpoint with it.
inline bool is_milestone(std::string_view type) { return type == "epic_completed"; }
Status check_event_type(std::string_view type);
void add_event(Decision& decision, Draft event);

}  // namespace rollcall
