// The one catalogue of metrics, as JSON and as Prometheus text. Every label's values come from a
// list in the source, so the set of series never changes while the daemon runs.
#pragma once

#include "net/engine/call.h"
#include "net/handlers/probes.h"

namespace rollcall {

struct Metrics {
  Status handle_json(const Call& call) const;
  Status handle_prometheus(const Call& call) const;

  const Home& home;
  const Hosts& hosts;
  const Committer& committer;
  const Probes& probes;
  Measurements measured;
};

}  // namespace rollcall
