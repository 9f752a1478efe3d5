#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

// As a caller gave it. Only its type is ever stored.
struct GivenAddress {
  std::string type;
  std::string value;
  std::string app_name;
  std::string adapter;
};
BOOST_DESCRIBE_STRUCT(GivenAddress, (), (type, value, app_name, adapter))

struct Registration {
  std::string project;
  std::string instance_type;
  Json initial_context;
  std::string parent_id;
  std::vector<std::string> tags;
  std::string identity;
  HarnessFacts harness;
  Process process;
  GitFacts git;
  GivenAddress address;
  bool unroutable = false;
  std::string request_id;

  // The daemon sets these. No caller can.
  bool sandboxed = false;
  Sandbox sandbox;
  User user;  // If it is not the daemon's own.
};

Result<Decision> decide(const Registry& registry, const Registration& request, const World& world);

// In their normal forms. The parent is left out, since it has to be found.
Facts facts_in(const Registration& request);
// Empty if none was named.
Result<InstanceId> find_parent(const Registry& registry, std::string_view typed,
                               const World& world);
// Draws an id, and adds the main event: `event`, with the facts.
void add_registration(Decision& decision, const Registry& registry, Facts facts,
                      events::Registered event, const World& world);

}  // namespace rollcall
