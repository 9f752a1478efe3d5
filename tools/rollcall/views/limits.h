// The plans' limits, for people.
#pragma once

#include "projections/registry/plan_limits.h"

namespace rollcall {

// A line for each account, or for each window where that would not fit `width`.
std::string limits_table(const std::vector<PlanLimit>& limits, Timestamp now, size_t width);

}  // namespace rollcall
