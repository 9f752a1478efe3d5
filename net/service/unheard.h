#pragma once

#include "net/service/context.h"

namespace rollcall {

// A hook spools its report only when it got no reply. If the first try was recorded all the same,
// at `report`, the messages in that reply never reached the agent, and this makes them wait again.
// Doing it twice for one report has no further effect.
void return_unheard_messages(Context& context, Seq report, Committer::Synced then);

}  // namespace rollcall
