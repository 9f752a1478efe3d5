#include "projections/registry/takeover.h"

#include <algorithm>
#include <span>

namespace rollcall {
namespace {

void merge_lives(std::span<Instance> lives, std::vector<Instance>& merged) {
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
    merged.push_back(std::move(life));
  }
}

}  // namespace

std::vector<Instance> merge_takeovers(std::vector<Instance> all) {
  // Hosts that were apart may have drawn the same id for different instances.
  const auto identity = [](const Instance& instance) {
    return std::tie(instance.id, instance.created_at);
  };
  std::ranges::sort(all, {}, identity);
  std::vector<Instance> merged;
  merged.reserve(all.size());
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::find_if(first, all.end(), [&](const Instance& other) {
      return identity(other) != identity(*first);
    });
    end - first == 1 ? merged.push_back(std::move(*first)) : merge_lives({first, end}, merged);
    first = end;
  }
  return merged;
}

}  // namespace rollcall
