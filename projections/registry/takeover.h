#pragma once

#include <vector>

#include "projections/registry/instance.h"

namespace rollcall {

// Several hosts' instances as one list. An instance that was resumed on another host is in both
// logs: only the later life is kept, unless the earlier still runs. Then both are, as a conflict.
std::vector<Instance> merge_takeovers(std::vector<Instance> all);

}  // namespace rollcall
