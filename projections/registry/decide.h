// What a write should append, given the registry. Pure: whatever comes from outside comes through
// World. `args` have passed their operation's check, and `process` in them is stamped.
#pragma once

#include <functional>
#include <vector>

#include "projections/registry/registry.h"

namespace rollcall {

struct World {
  std::string host;
  Timestamp now;
  std::function<std::string()> entropy;
  // Whether an id was ever used outside the registry: archived, or on a followed host.
  std::function<bool(const InstanceId&)> was_used;
  LivenessOf liveness;
  std::function<std::vector<Sighting>(const SeatSearch&)> sightings = [](const SeatSearch&) {
    return std::vector<Sighting>();
  };
};

struct Decision {
  std::vector<Draft> drafts;  // Appended together, or not at all. None for a write with no effect.
  size_t main = 0;            // The draft that stores the request id, and whose seq is replied.
  InstanceId subject;         // The instance that the reply describes.
  Json reply;                 // More fields for the reply, or null.

  void add(std::string_view type, const InstanceId& id, Json data = Json::object()) {
    drafts.emplace_back(type, id, std::move(data));
  }
  // Adds the event that the request is about.
  void add_main(std::string_view type, const InstanceId& id, Json data = Json::object()) {
    main = drafts.size();
    subject = id;
    add(type, id, std::move(data));
  }
};

using Decider = Result<Decision> (*)(const Registry& registry, const Json& args,
                                     const World& world);

Result<Decision> decide_register(const Registry& registry, const Json& args, const World& world);
Result<Decision> decide_heartbeat(const Registry& registry, const Json& args, const World& world);
Result<Decision> decide_close(const Registry& registry, const Json& args, const World& world);
Result<Decision> decide_emit(const Registry& registry, const Json& args, const World& world);
Result<Decision> decide_checkpoint(const Registry& registry, const Json& args, const World& world);
Result<Decision> decide_wake(const Registry& registry, const Json& args, const World& world);

// The steps that those are made of, for deciders elsewhere.

Error instance_not_found(std::string_view searched_for);
// Writes name their instance in full: a prefix that is unique today may not be tomorrow.
Result<const Instance*> find_for_write(const Registry& registry, std::string_view id,
                                       const World& world);
Error instance_closed(const Instance& instance);
Result<std::string> checked_event_type(std::string_view typed);

// The profile facts among the arguments, as events hold them.
Json facts_in(const Json& args);
// Draws an id and adds instance_registered as the main event.
void add_registration(Decision& decision, const Registry& registry, Json facts, const World& world);
void add_heartbeat(Decision& decision, const InstanceId& id, int previous_percent, Json data);
void add_event(Decision& decision, const InstanceId& id, std::string_view type, Json data);
// Closes its sub-agents too.
void add_close(Decision& decision, const Registry& registry, const Instance& instance, Json data);
// Closes one whose conversation or terminal goes on as another instance.
void add_replacement(Decision& decision, const Registry& registry, const Instance& instance);
void add_automatic_checkpoint(Decision& decision, const InstanceId& id, std::string_view trigger,
                              std::string_view summary);
// Puts its waiting messages into the reply, and records that they were handed over.
void add_messages(Decision& decision, const Instance& instance, std::string_view via);

}  // namespace rollcall
