// Which process shows a conversation, and in which terminal.
#pragma once

#include "projections/registry/decision.h"

namespace rollcall {

// The likeliest of the processes that may be showing it.
std::optional<TerminalCandidate> find_terminal(const Registry& registry,
                                               const TerminalSearch& search, const World& world);

// The conversation that this process shows, as far as the log knows.
const Instance* shown_by(const Registry& registry, const Process& front);

// Whether its harness goes on with a turn that is not on the screen.
bool works_off_screen(const Instance& instance);
// It is lost, but a server may be going on with its turn. That is no sign of its terminal.
bool is_orphaned(const Instance& instance);

// Until tmux has been asked, the names of the pane stay as `former` has them.
void take_terminal(Facts& facts, const TerminalCandidate& candidate,
                   const std::optional<Terminal>& former);

// The event for what tmux says of an instance's pane, if that is news.
std::optional<Draft> note_pane(const Instance& instance, const TmuxPane& pane);

}  // namespace rollcall
