// What an instance's events show it to be doing.
#pragma once

#include "projections/registry/instance.h"

namespace rollcall {

void apply_work(Instance& instance, const Event& event);

}  // namespace rollcall
