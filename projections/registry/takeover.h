#pragma once

#include <deque>

#include "projections/registry/listing.h"

namespace rollcall {

// Instances where they lie, with copies of only those that have to be shown otherwise.
struct Roll {
  Instances all;
  std::deque<Instance> copies;

  void add_copy(Instance instance) { all.push_back(&copies.emplace_back(std::move(instance))); }
};

// Makes several hosts' instances one list. An instance that was resumed on another host is in both
// logs: only the later life is kept, unless the earlier still runs. Then both are, as a conflict.
void merge_takeovers(Roll& roll);

}  // namespace rollcall
