// What an instance's events show it to be doing.
#pragma once

#include "projections/registry/instance.h"

namespace rollcall {

void apply_work(Instance& instance, const Event& event);

// The open call that this is the end of: by its id or, where calls have none, by what it does.
const OpenCall* find_call(const Instance& instance, const events::Work& work);
// Whether it is known to be waiting for this already. A harness may say so twice.
bool is_asking(const Instance& instance, const events::InputRequested& request);

}  // namespace rollcall
