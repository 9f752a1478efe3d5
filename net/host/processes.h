// Looking at processes, through /proc.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/process.h"

namespace rollcall {

struct ProcessFacts {
  std::string name;
  int64_t parent = 0;
  int64_t group = 0;
  int64_t terminal = 0;
  int64_t foreground_group = 0;  // Of its terminal.
  int64_t start_time = 0;
  bool stopped = false;
};

// Nothing if the process is gone, or on its way out.
std::optional<ProcessFacts> inspect_process(int64_t pid);
std::vector<std::string> command_line_of(int64_t pid);
bool is_shell(const ProcessFacts& facts);

// The process that has this pid now.
Process identify_process(int64_t pid);
Liveness liveness_of(const Process& process);

// Whether pids mean the same to that process as to this one.
bool shares_pid_namespace(int64_t pid);

}  // namespace rollcall
