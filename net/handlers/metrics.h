// The one catalogue of metrics, as JSON and as Prometheus text. Every label's values come from a
// list in the source, so the set of series never changes while the daemon runs.
#pragma once

#include "net/engine/context.h"

namespace rollcall {

void handle_metrics(Context& context, const Request& request);
void handle_prometheus(Context& context, const Request& request);

}  // namespace rollcall
