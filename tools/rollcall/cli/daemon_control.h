// Starting and stopping the daemon of a home.
#pragma once

#include "core/home/home.h"
#include "core/os/spawn.h"
#include "net/client/http_client.h"

namespace rollcall {

// The one beside this program.
Path daemon_program();
// Of daemon.log. After a start that failed, it says why.
std::string last_daemon_line(const Home& home);

// Starts rollcalld, from beside this program, with nothing of the caller's but its settings.
// Success means that some daemon holds the home, or will: of several started at once, one wins.
Status launch_daemon(const Home& home, const Words& flags, Deadline deadline);

// Whether the home's daemon is that of the systemd user unit.
bool is_run_by_unit(const Home& home);
// Returns once the unit's new daemon is ready.
Status restart_unit(Duration patience);

// Signals the daemon, if there is one, and waits until it has gone. True if there was one.
Result<bool> stop_daemon(const Home& home, Deadline deadline);

}  // namespace rollcall
