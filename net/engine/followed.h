// What the state's thread knows of the fleet. net/fleet keeps it up to date.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/home/config.h"
#include "net/engine/ledger.h"

namespace rollcall {

struct FollowedHost {
  std::string name;
  std::string key;
  std::shared_ptr<Ledger> ledger;  // Null while the copy is not open.
  std::string head;                // The last one verified.
  std::string problem;
  std::string problem_detail;
  std::string offered_key;
  uint64_t refused_batches = 0;

  // By this machine's clocks, since the host's own may say anything.
  Monotonic known_since;
  std::optional<Monotonic> heard;
  std::optional<Timestamp> last_seen;
  uint64_t announced_size = 0;
};

struct Shipping {
  Seq shipped;
  std::string complaint;  // Empty while it works.
  bool forked = false;
  std::optional<Monotonic> observed;
  std::optional<Monotonic> namesake_heard;  // Another daemon that ships under this host's name.
};

inline Duration beacon_interval(const Config& config) {
  return std::min<Duration>(config.stale_after / 4, std::chrono::seconds(2));
}

}  // namespace rollcall
