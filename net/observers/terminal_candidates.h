// Finding, through /proc, the process that shows a conversation.
#pragma once

#include "core/events/terminal.h"
#include "core/harness/harness.h"
#include "core/redaction/redactor.h"

namespace rollcall {

// Nothing if it has gone.
std::optional<TerminalCandidate> read_terminal_candidate(const Harness& program, int64_t pid,
                                                         const Redactor& redactor);

// The process that reports or, if that is a server, those of its clients that may be meant. A flag
// or variable with a secret in it is left out.
std::vector<TerminalCandidate> find_terminal_candidates(const TerminalSearch& search,
                                                        const Redactor& redactor);

}  // namespace rollcall
