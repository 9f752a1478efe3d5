#include "net/http/guest_share.h"

#include <algorithm>
#include <utility>

namespace rollcall::http {

bool GuestShare::may_go_on(Monotonic now) {
  constexpr double kBytesPerSecond = 128 * limits::kKiB;
  const std::chrono::duration<double> passed = now - std::exchange(refilled_, now);
  allowance_ = std::min(allowance_ + passed.count() * kBytesPerSecond, kFullAllowance);
  return allowance_ > 0;
}

void GuestShare::spend(size_t bytes, double seconds) {
  constexpr size_t kLeastCost = limits::kKiB;
  constexpr double kCostOfASecond = 2 * limits::kMiB;
  allowance_ -= static_cast<double>(std::max(bytes, kLeastCost)) + seconds * kCostOfASecond;
}

bool GuestShare::is_unused(Monotonic now) {
  return connections == 0 && may_go_on(now) && allowance_ >= kFullAllowance;
}

std::shared_ptr<GuestShare> GuestShares::of(const Process& first, Monotonic now) {
  std::erase_if(shares_, [&](const auto& entry) { return entry.second->is_unused(now); });
  std::shared_ptr<GuestShare>& share = shares_[{first.pid, first.start_time}];
  if (!share) share = std::make_shared<GuestShare>(now);
  return share;
}

}  // namespace rollcall::http
