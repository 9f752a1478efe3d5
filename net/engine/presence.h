#pragma once

#include <functional>

#include "net/api/address.h"
#include "projections/registry/registry.h"

namespace rollcall {

// Where instances can be reached just now. In memory only, on purpose: an address that outlived its
// agent would lead to somebody else.
class Presence {
 public:
  struct Route {
    Address address;
    Process owner;    // The instance's process when the address came.
    Process pointee;  // For a pid address, the process that had that pid then.
    Monotonic refreshed;
  };

  Presence(Duration lifetime, LivenessOf liveness)
      : lifetime_(lifetime), liveness_(std::move(liveness)) {}

  void refresh(const Instance& instance, Address address, Monotonic now);
  // Null unless the address is fresh, and still this instance's in the same living process.
  const Route* find(const Instance& instance, Monotonic now) const;
  void drop_expired(Monotonic now);

 private:
  const Duration lifetime_;
  const LivenessOf liveness_;
  TextMap<Route> routes_;
};

}  // namespace rollcall
