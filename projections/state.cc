#include "projections/state.h"

namespace rollcall {

void State::apply(const Event& event) {
  registry.apply(event);
  request_ids.apply(event);
  last = event.seq;
  last_time = event.time;
  stopped = event.type == events::kLogStopped;
}

}  // namespace rollcall
