#pragma once

#include "core/os/spawn.h"

namespace rollcall {

// Runs one command on the server at `socket`, or with none on the default one, and gives its
// output. No word can end the command and begin another. A server that this starts gets
// `environment`.
Result<std::string> run_tmux(const std::string& socket, const Words& words,
                             const std::optional<Words>& environment = clean_environment(),
                             Duration timeout = std::chrono::seconds(2));

// From the value of TMUX.
std::string socket_in(const std::string& variable);

// For a name or folder, in which tmux would otherwise expand #{...} and run #(...).
std::string tmux_literal(std::string_view text);

}  // namespace rollcall
