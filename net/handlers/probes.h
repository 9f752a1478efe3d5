// Health, as the daemon sees it. A probe only looks: it repairs nothing, and never waits.
//
// Whoever owns a component adds its probe, as in
//   context.probes[health::Component::kWake] = [this] { return health(); };
// A probe that can look at once should, so that a daemon just started is not of unknown health.
#pragma once

#include "net/engine/context.h"

namespace rollcall {

// For what is observed in this very call.
health::Finding seen_now(const Context& context, health::Reason reason);
// For what was observed earlier, if ever. It is stale once it is older than `fresh_for`.
health::Finding seen_at(const Context& context, health::Reason reason,
                        std::optional<Monotonic> when, Duration fresh_for);

void add_service_probes(Context& context);
health::Findings run_probes(const Context& context);

void handle_health(Context& context, const Request& request);

}  // namespace rollcall
