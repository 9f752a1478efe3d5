// Finding and listing instances. Every result has a total order.
#pragma once

#include <string>
#include <vector>

#include "projections/registry/registry.h"

namespace rollcall {

using Instances = std::vector<const Instance*>;

Instances instances_in(const Registry& registry);

// By project, then newest heartbeat first, then id.
void sort_for_listing(Instances& instances);

// The reply to list_instances.
Result<std::string> list_reply(Instances candidates, const Json& args, Timestamp now);

// Those whose id is `typed`, or else whose id or hash starts with it; in `project`, if one is
// given.
Instances matching_id(const Registry& registry, std::string_view typed,
                      std::string_view project = {});

// The one match, or not_found, or `ambiguous` with the first few.
Result<const Instance*> only_match(Instances matches, std::string_view typed, Timestamp now);

}  // namespace rollcall
