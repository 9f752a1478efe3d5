// How a conversation ended. A harness says the same goodbye whether it was quit or lost its
// terminal, so this goes by which of the processes around it went too.
#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

bool has_lost_terminal(const TerminalProcesses& seat, const LivenessOf& liveness);

// Whether its ending is still to be found out.
bool is_watched(const Instance& instance);

// For an instance of this host, by what its processes show now. Unknown while it goes on.
Ending judge_ending(const Instance& instance, const LivenessOf& liveness);

// The one that is recorded, or else is about to be.
Ending ending_of(const Instance& instance, const World& world);

// Unknown if it depends on what becomes of its terminal. With `ends_terminal`, that is still open,
// and will close because the harness does.
Ending ending_at_goodbye(const Instance& instance, std::string_view reason, bool ends_terminal,
                         const World& world);

// A lost instance goes stale and any other closes, unless its goodbye has closed it already.
void add_ending(Decision& decision, const Registry& registry, const Instance& instance,
                Ending ending);

// For one that comes back before the sweeper has found it gone.
void add_unrecorded_ending(Decision& decision, const Registry& registry, const Instance& instance,
                           const World& world);

}  // namespace rollcall
