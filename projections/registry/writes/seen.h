#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

struct SeenRequest {
  std::string instance_id;
  std::string request_id;
};

// It appends nothing unless there is something that a person had not seen.
Result<Decision> decide(const Registry& registry, const SeenRequest& request, const World& world);

}  // namespace rollcall
