// What an instance's events show it to be doing, and how its last turn was left.
#pragma once

#include "projections/registry/instance.h"

namespace rollcall {

void apply_work(Instance& instance, const Event& event);

// These two come before the event is otherwise applied.
void leave_turn_at_stop(Instance& instance, const Event& event);
void leave_turn_at_resume(Instance& instance, const Event& event);
// After any event: once it is in a turn again, the one before is of no concern.
void forget_turn_if_going_on(Instance& instance);

void apply_seen_or_unseen(Instance& instance, const Event& event);

}  // namespace rollcall
