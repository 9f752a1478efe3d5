#include "projections/registry/takeover.h"

#include <algorithm>
#include <span>

namespace rollcall {
namespace {

void merge_lives(std::span<const Instance> lives, Roll& roll) {
  // By who took it from whom, since two hosts' clocks need not agree.
  const auto rank = [&](const Instance& life) {
    const bool taken = std::ranges::any_of(lives, [&](const Instance& other) {
      return other.profile->taken_from == life.profile->host;
    });
    return std::tuple(!taken, life.status == InstanceStatus::kActive, life.last_heartbeat,
                      life.profile->host);
  };
  const auto latest = std::ranges::max_element(lives, {}, rank);
  std::vector<Instance> shown;
  for (const Instance& life : lives) {
    if (&life != &*latest && (life.status == InstanceStatus::kActive || life.alive() == true))
      shown.push_back(life);
  }
  if (shown.empty() || !latest->closed()) shown.push_back(*latest);
  for (Instance& life : shown) {
    life.conflict = shown.size() > 1;
    roll.add_copy(std::move(life));
  }
}

}  // namespace

void merge_takeovers(Roll& roll) {
  // Hosts that were apart may have drawn the same id for different instances.
  const auto identity = [](const Instance* one) { return std::tie(one->created_at, one->id); };
  Instances all = std::exchange(roll.all, {});
  std::ranges::sort(all, {}, identity);
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::ranges::find_if(first, all.end(), [&](const Instance* other) {
      return identity(other) != identity(*first);
    });
    std::vector<Instance> lives;
    if (end - first == 1) roll.all.push_back(*first++);
    while (first != end) lives.push_back(**first++);
    if (!lives.empty()) merge_lives(lives, roll);
  }
}

}  // namespace rollcall
