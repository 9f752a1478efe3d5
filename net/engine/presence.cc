#include "net/engine/presence.h"

#include "core/base/text.h"
#include "core/os/processes.h"

namespace rollcall {

void Presence::refresh(const Instance& instance, Address address, Monotonic now) {
  // A sub-agent's hooks carry its parent's envelope.
  if (instance.closed() || instance.profile->address_type != address.type) return;
  Route& route = routes_[instance.id.text()];
  if (route.address != address || route.owner != instance.profile->process) {
    route.pointee = address.type == Address::kPid
                        ? identify_process(static_cast<int64_t>(*parse_count(address.value)))
                        : Process();
  }
  route = {std::move(address), instance.profile->process, route.pointee, now};
}

const Presence::Route* Presence::find(const Instance& instance, Monotonic now) const {
  const auto found = routes_.find(instance.id.text());
  if (found == routes_.end() || instance.status != InstanceStatus::kActive) return nullptr;
  const Route& route = found->second;
  const auto has_ended = [&](const Process& process) {
    const Liveness liveness = liveness_(process);
    return liveness == Liveness::kGone || liveness == Liveness::kRebooted;
  };
  const bool current = now - route.refreshed <= lifetime_ &&
                       route.owner == instance.profile->process &&
                       route.address.type == instance.profile->address_type;
  return current && !has_ended(route.owner) && !has_ended(route.pointee) ? &route : nullptr;
}

void Presence::drop_expired(Monotonic now) {
  erase_if(routes_, [&](const auto& entry) { return now - entry.second.refreshed > lifetime_; });
}

}  // namespace rollcall
