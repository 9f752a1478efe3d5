// What the commands that ask the history share.
#pragma once

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// Like DaemonLink::ask, but while the index is being built it waits, and shows how far
// that has come.
Result<Json> ask_history(DaemonLink& daemon, std::string_view operation, const Json& args);

// In the caller's zone, which the daemon's may not be. Prints the reply as it is with --json.
Result<int> ask_and_show(Invocation& invocation, std::string_view operation,
                         const std::function<void(const Json&)>& show);

// What to say after an empty answer: which filters to doubt or, if there are none, to import.
std::string advice_if_empty(const Invocation& invocation);

// Such as "2026-03-02 09:14".
std::string local_minute(Timestamp time);

}  // namespace rollcall
