// No hook tells that a command was approved, but its process shows it.
#pragma once

#include "core/base/time.h"
#include "core/events/process.h"

namespace rollcall {

// Whether a process below the harness's runs the command, and began no earlier than `since`.
bool is_command_running(const std::string& command, const Process& harness, Timestamp since);

}  // namespace rollcall
