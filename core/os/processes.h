// Looking at processes, through /proc.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/time.h"
#include "core/events/process.h"
#include "core/os/files.h"

namespace rollcall {

struct ProcessFacts {
  std::string name;
  int64_t parent = 0;
  int64_t group = 0;
  int64_t terminal = 0;
  int64_t foreground_group = 0;  // Of its terminal.
  int64_t start_time = 0;
  bool stopped = false;
  int64_t session = 0;
};

struct TerminalFacts {
  std::string name;
  // The kernel moves these on only at every eighth second.
  Timestamp last_input;
  Timestamp last_output;
};

using Environment = std::map<std::string, std::string>;

// Nothing if the process is gone, or on its way out.
std::optional<ProcessFacts> inspect_process(int64_t pid);
std::vector<std::string> command_line_of(int64_t pid);
// As it was when the process started.
Environment environment_of(int64_t pid);
Path folder_of(int64_t pid);
Timestamp start_of(const ProcessFacts& facts);
// Nothing unless it reads from its terminal or writes to it. A program that an agent runs as a tool
// does neither.
std::optional<TerminalFacts> terminal_of(int64_t pid, const ProcessFacts& facts);
// For one in a sandbox, which may have been cut off from its terminal's session, or be closed to
// us.
bool seems_to_use_terminal(int64_t pid, const ProcessFacts& facts);
// When the terminal of this name was last typed at, as for TerminalFacts.
std::optional<Timestamp> last_input_at(const std::string& terminal);
// Whether it has a terminal that is still open, and in which no shell would outlive it.
bool is_its_terminals_command(int64_t pid);
std::vector<int64_t> all_processes();
// Whether it runs as this user, so that its files and environment can be read.
bool is_own_process(int64_t pid);
// Its children, theirs, and so on, up to a thousand.
std::vector<int64_t> descendants_of(int64_t pid);
bool is_shell(const ProcessFacts& facts);

// The process that has this pid now.
Process identify_process(int64_t pid);
Liveness liveness_of(const Process& process);

// As the kernel names it, such as "pid:[4026531836]".
const std::string& own_pid_namespace();
// Whether pids mean the same to that process as to this one.
bool shares_pid_namespace(int64_t pid);

}  // namespace rollcall
