#include "core/os/processes.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/os/clock.h"
#include "core/os/files.h"
#include "core/os/sandbox.h"

namespace rollcall {
namespace {

std::string pid_namespace_of(std::string_view process) {
  std::error_code ignored;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/ns/pid", process), ignored);
}

// Exactly as they are, the empty ones too.
std::vector<std::string> words_in(int64_t pid, std::string_view file) {
  const Result<std::string> text = read_file(fmt::format("/proc/{}/{}", pid, file));
  std::vector<std::string> words;
  for (std::string_view rest = text ? text.value() : std::string_view(); !rest.empty();) {
    words.emplace_back(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(words.back().size() + 1, rest.size()));
  }
  // What is left over when a program gives itself a shorter title.
  while (words.size() > 1 && words.back().empty() && !words[words.size() - 2].starts_with('-'))
    words.pop_back();
  return words;
}

}  // namespace

std::optional<ProcessFacts> inspect_process(int64_t pid) {
  const std::string stat = read_trimmed(fmt::format("/proc/{}/stat", pid));
  // The name is in brackets, and may hold brackets and spaces itself.
  const size_t name_start = stat.find('(') + 1;
  const size_t name_end = stat.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  const std::vector<std::string> fields = split(std::string_view(stat).substr(name_end + 1), ' ');
  if (fields.size() < 20) return std::nullopt;
  const auto field = [&](size_t number_in_proc_5) {
    return std::strtoll(fields[number_in_proc_5 - 3].c_str(), nullptr, 10);
  };
  // A killed process closes its pipes before it turns into a zombie, but after this flag is set.
  constexpr int64_t kExitingFlag = 4;
  if (fields[0] == "Z" || fields[0] == "X" || (field(9) & kExitingFlag) != 0) return std::nullopt;
  return ProcessFacts{stat.substr(name_start, name_end - name_start),
                      field(4),
                      field(5),
                      field(7),
                      field(8),
                      field(22),
                      fields[0] == "T",
                      field(6)};
}

std::vector<std::string> command_line_of(int64_t pid) { return words_in(pid, "cmdline"); }

Environment environment_of(int64_t pid) {
  Environment environment;
  for (const std::string& assignment : words_in(pid, "environ")) {
    const size_t equals = assignment.find('=');
    environment.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return environment;
}

Path folder_of(int64_t pid) {
  std::error_code gone;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", pid), gone);
}

Timestamp start_of(const ProcessFacts& facts) {
  timespec now{};
  timespec since_boot{};
  clock_gettime(CLOCK_REALTIME, &now);
  clock_gettime(CLOCK_BOOTTIME, &since_boot);
  return time_of(now) - time_of(since_boot).time_since_epoch() +
         Duration(facts.start_time * 1000 / sysconf(_SC_CLK_TCK));
}

std::optional<TerminalFacts> terminal_of(int64_t pid, const ProcessFacts& facts) {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO}) {
    const Path link = fmt::format("/proc/{}/fd/{}", pid, descriptor);
    struct stat device{};
    std::error_code gone;
    if (facts.terminal != 0 && stat(link.c_str(), &device) == 0 &&
        std::cmp_equal(device.st_rdev, facts.terminal)) {
      return TerminalFacts{std::filesystem::read_symlink(link, gone), time_of(device.st_atim),
                           time_of(device.st_mtim)};
    }
  }
  return std::nullopt;
}

bool seems_to_use_terminal(int64_t pid, const ProcessFacts& facts) {
  std::error_code closed;
  const Path input = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/0", pid), closed);
  return closed ? facts.terminal != 0 : input.native().find("/pts/") != std::string::npos;
}

std::optional<Timestamp> last_input_at(const std::string& terminal) {
  struct stat device{};
  if (stat(terminal.c_str(), &device) != 0) return std::nullopt;
  return time_of(device.st_atim);
}

bool is_its_terminals_command(int64_t pid) {
  const std::optional<ProcessFacts> facts = inspect_process(pid);
  if (!facts || !terminal_of(pid, *facts)) return false;
  const std::optional<ProcessFacts> leader = inspect_process(facts->session);
  return leader && !is_shell(*leader);
}

bool is_own_process(int64_t pid) {
  struct stat facts{};
  return stat(fmt::format("/proc/{}/status", pid).c_str(), &facts) == 0 &&
         facts.st_uid == geteuid();
}

std::vector<int64_t> all_processes() {
  std::vector<int64_t> pids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const std::optional<uint64_t> pid = parse_count(entry->path().filename().string());
    if (pid) pids.push_back(static_cast<int64_t>(*pid));
  }
  return pids;
}

std::vector<int64_t> descendants_of(int64_t pid) {
  constexpr size_t kMost = 1000;
  std::vector<int64_t> family = {pid};
  for (size_t i = 0; i < family.size() && family.size() < kMost; ++i) {
    std::error_code gone;
    for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", family[i]), gone),
         end;
         task != end; task.increment(gone)) {
      for (const std::string& child : split(read_trimmed(task->path() / "children"), ' '))
        family.push_back(static_cast<int64_t>(parse_count(child).value_or(0)));
    }
  }
  family.erase(family.begin());
  return family;
}

bool is_shell(const ProcessFacts& facts) {
  constexpr auto kShells =
      std::to_array<std::string_view>({"sh", "dash", "bash", "zsh", "ksh", "ash", "fish"});
  return std::ranges::count(kShells, facts.name) > 0;
}

Process identify_process(int64_t pid) {
  const auto facts = inspect_process(pid);
  return {pid, facts ? facts->start_time : 0, boot_id(), own_pid_namespace()};
}

Liveness liveness_of(const Process& process) {
  if (!process.observable() || boot_id().empty()) return Liveness::kUnknown;
  if (process.boot_id != boot_id()) return Liveness::kRebooted;
  if (process.pid_namespace != own_pid_namespace()) return Liveness::kUnknown;
  const auto facts = inspect_process(process.pid);
  return facts && facts->start_time == process.start_time ? Liveness::kRunning : Liveness::kGone;
}

const std::string& own_pid_namespace() {
  static const std::string name = pid_namespace_of("self");
  return name;
}

bool shares_pid_namespace(int64_t pid) {
  if (pid == 0) return false;  // What the kernel gives for a peer that is out of sight.
  // Another user's link cannot be read.
  const std::string name = pid_namespace_of(std::to_string(pid));
  return name.empty() ? !is_in_inner_namespace(pid) : name == own_pid_namespace();
}

}  // namespace rollcall
