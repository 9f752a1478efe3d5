// Health, as the daemon sees it. A probe only looks: it repairs nothing, and never waits. Whoever
// owns a component adds its probe. One that can look at once should, so that a daemon just started
// is not of unknown health.
#pragma once

#include "net/api/health.h"
#include "net/engine/committer.h"
#include "net/engine/eraser.h"
#include "net/engine/hosts.h"

namespace rollcall {

struct Probes {
  // For what is observed in this very call.
  health::Finding seen_now(health::Reason reason) const;
  // For what was observed earlier, if ever. It is stale once it is older than `fresh_for`.
  health::Finding seen_at(health::Reason reason, std::optional<Monotonic> when,
                          Duration fresh_for) const;

  health::Findings run() const;
  health::Report report() const { return health::report(run(), clock.wall()); }

  const Clock& clock;
  std::map<health::Component, std::function<health::Finding()>> of;
};

void add_service_probes(Probes& probes, const Home& home, const Hosts& hosts,
                        const Committer& committer, const Eraser& eraser,
                        const LivenessOf& liveness);

}  // namespace rollcall
