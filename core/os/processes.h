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
// When the terminal of this name was last typed at, as for TerminalFacts.
std::optional<Timestamp> last_input_at(const std::string& terminal);
// Whether it has a terminal that is still open, and in which no shell would outlive it.
bool is_its_terminals_command(int64_t pid);
// Those of this user.
std::vector<int64_t> own_processes();
// Its children, theirs, and so on, up to a thousand.
std::vector<int64_t> descendants_of(int64_t pid);
bool is_shell(const ProcessFacts& facts);

// The process that has this pid now.
Process identify_process(int64_t pid);
Liveness liveness_of(const Process& process);

// Whether pids mean the same to that process as to this one.
bool shares_pid_namespace(int64_t pid);

}  // namespace rollcall
