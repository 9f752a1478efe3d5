#include "projections/registry/instance.h"

#include <algorithm>

#include "core/base/text.h"

namespace rollcall {

Profile::Profile(Facts facts) : Facts(std::move(facts)), project_key(fold_case(project)) {}

// Without an ending, the one that it has stays: a goodbye may come after the loss was noticed.
void Instance::end_as(Ending known, Timestamp time) {
  if (known == Ending::kUnknown || known == ending) return;
  ending = known;
  ended_at = time;
}

ShownAs Instance::shown_as() const {
  if (lost()) return ShownAs::kLost;
  if (closed()) return ShownAs::kClosed;
  if (alive() == false) return ShownAs::kGone;
  if (status == InstanceStatus::kStale && !alive()) return ShownAs::kStale;
  constexpr std::array kByState = {ShownAs::kActive, ShownAs::kWorking, ShownAs::kWaiting,
                                   ShownAs::kIdle};
  return kByState[static_cast<size_t>(state)];
}

Timestamp Instance::quiet_since() const {
  return std::max({last_heartbeat, closed_at, imported_at.value_or(Timestamp())});
}

bool Instance::process_ended() const {
  return status == InstanceStatus::kStale &&
         (reason == reasons::kProcessGone || reason == reasons::kReboot);
}

std::optional<bool> Instance::alive() const {
  if (process_ended() || lost()) return false;
  const Process& process = profile->seat.front ? profile->seat.front : profile->process;
  // Nobody watches the process of a closed instance, or sees that of a silent host.
  if (closed() || reason == reasons::kHostSilent || !process.observable() || process.shared) {
    return std::nullopt;
  }
  return process.start_time != 0;
}

}  // namespace rollcall
