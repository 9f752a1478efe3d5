// Keeping a guest to its own conversations.
#pragma once

#include "projections/registry/writes/report.h"

namespace rollcall {

// The report without whatever names an instance that is not its sandbox's. A session id that
// another has is given an ending, so that the report begins a conversation of its own.
Result<Report> kept_to_its_own(const Registry& registry, Report report, const World& world);

}  // namespace rollcall
