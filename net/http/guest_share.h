// How much of the daemon one sandbox may use, so that it starves nobody.
#pragma once

#include <map>
#include <memory>

#include "core/base/limits.h"
#include "core/events/process.h"
#include "core/os/clock.h"

namespace rollcall::http {

class GuestShare {
 public:
  static constexpr size_t kMostConnections = 64;
  static constexpr size_t kMostHeldBytes = 4 * limits::kMiB;

  explicit GuestShare(Monotonic now) : refilled_(now) {}

  // Whether any of its allowance is left, which grows back with time.
  bool may_go_on(Monotonic now);
  // For a request's body, and for the time that it kept the daemon from others.
  void spend(size_t bytes, double seconds);
  bool is_unused(Monotonic now);

  size_t connections = 0;
  size_t held_bytes = 0;

 private:
  static constexpr double kFullAllowance = 32 * limits::kMiB;

  double allowance_ = kFullAllowance;
  Monotonic refilled_;
};

class GuestShares {
 public:
  // Of the sandbox that began with this process.
  std::shared_ptr<GuestShare> of(const Process& first, Monotonic now);

 private:
  std::map<std::pair<int64_t, int64_t>, std::shared_ptr<GuestShare>> shares_;
};

}  // namespace rollcall::http
