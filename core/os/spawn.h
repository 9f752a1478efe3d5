// Starting other programs. Never through a shell.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "core/base/time.h"
#include "core/os/files.h"

namespace rollcall {

using Words = std::vector<std::string>;

struct Spawn {
  Words command;                     // A program, looked for on PATH, and its arguments.
  std::optional<Words> environment;  // NAME=value each. This process's own if absent.
  // Standard input, output and error: a descriptor each, or -1 for /dev/null.
  int input = 0;
  int output = 1;
  int errors = 2;
  bool detached = false;  // In a session of its own, in /, with no other descriptors.
};

// Sets the umask of this process but not of its children. Call it once, before any thread starts.
void set_own_umask(mode_t mask);

// The child's pid. It starts with the umask that this process was started with, and with no signal
// blocked or ignored. But a child that shares this process's output also shares its terminal's
// hang-up, so under nohup it ignores SIGHUP too.
Result<int> spawn(const Spawn& what);

// In memory, and unlike a pipe never full, so neither side can block the other.
Descriptor scratch_file(std::string_view content);

// Starts a command with `input` on its standard input, and does not wait for it.
Result<int> spawn_with_input(const Words& command, std::string_view input);

// As a shell gives it: 128 and the signal's number for a process that a signal ended.
int exit_code_of(int wait_status);

struct Finished {
  int exit_code = 0;
  std::string output;  // The first 64 KiB of its standard output.
};

// Runs a command with `input` on its standard input. Past the timeout it is killed.
Result<Finished> run_command(const Words& command, Duration timeout, std::string_view input = {},
                             const std::optional<Words>& environment = {});

// Only the variables that a long-lived process needs, and so none of an agent's keys.
Words clean_environment();

Path own_program();
// The path by which it was started, links and all. It may be relative.
Path program_as_typed();

// Empty if it is not there.
Path find_on_path(std::string_view program);
inline bool is_on_path(std::string_view program) { return !find_on_path(program).empty(); }

}  // namespace rollcall
