#include "net/host/spawn.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/limits.h"
#include "core/text.h"

namespace rollcall {
namespace {

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// In memory, and unlike a pipe never full, so neither side can block the other.
Descriptor scratch_file(std::string_view content) {
  Descriptor file(memfd_create("rollcall", MFD_CLOEXEC));
  if (write_all(file.get(), content)) lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace

Result<int> spawn(const Spawn& what) {
  if (what.command.empty()) return invalid("The command is empty");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::array sources = {what.input, what.output, what.errors};
  for (int target = 0; target < 3; ++target) {
    if (sources[target] < 0) {
      posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    } else if (sources[target] != target) {
      posix_spawn_file_actions_adddup2(&actions, sources[target], target);
    }
  }
  if (what.detached) {
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  for (const int number : {SIGPIPE, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&signals, number);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                            (what.detached ? POSIX_SPAWN_SETSID : 0));

  pid_t pid = 0;
  const int failure = posix_spawnp(
      &pid, what.command[0].c_str(), &actions, &attributes, pointers_to(what.command).data(),
      what.environment ? pointers_to(*what.environment).data() : environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (failure == 0) return pid;
  errno = failure;
  return system_failure("run " + what.command[0]);
}

int exit_code_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

Result<Finished> run_command(const Words& command, Duration timeout, std::string_view input,
                             const std::optional<Words>& environment) {
  const Descriptor given = scratch_file(input);
  const Descriptor written = scratch_file({});
  const int pid = TRY(spawn({command, environment, given.get(), written.get(), -1}));

  const auto started = std::chrono::steady_clock::now();
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    const auto waited = std::chrono::steady_clock::now() - started;
    if (waited > timeout) {
      kill(pid, SIGKILL);
      waitpid(pid, &status, 0);
      return fail(Code::kUnavailable, "{} did not finish in time", command[0])
          .with("timed_out", true);
    }
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(
        waited / 8 + std::chrono::microseconds(100), Duration(50)));
  }
  std::string output(64 * limits::kKiB, '\0');
  output.resize(static_cast<size_t>(
      std::max<ssize_t>(pread(written.get(), output.data(), output.size(), 0), 0)));
  return Finished{exit_code_of(status), std::move(output)};
}

Words clean_environment() {
  constexpr auto kKept = std::to_array<std::string_view>(
      {"HOME=", "PATH=", "USER=", "LOGNAME=", "LANG=", "LC_",
       "TZ=", "TZDIR=", "TMPDIR=", "TMUX_TMPDIR=", "XDG_", "DBUS_SESSION_BUS_ADDRESS=", "SSL_CERT_",
       "GH_CONFIG_DIR=", "LD_LIBRARY_PATH=", "ROLLCALL_",
       "NEO_AGENT_IDENTITY=", "NEO_ORCHESTRATOR_SWARM_HEARTBEAT_TARGETS="});
  // These describe one agent, and must not pass to whatever the daemon starts.
  constexpr auto kOneAgents = std::to_array<std::string_view>(
      {"ROLLCALL_INSTANCE_", "ROLLCALL_APP_NAME=", "ROLLCALL_ADAPTER=", "ROLLCALL_RESUME="});
  Words kept;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view assignment = *entry;
    const auto is_its_name = [&](std::string_view name) { return assignment.starts_with(name); };
    if (std::ranges::any_of(kKept, is_its_name) && std::ranges::none_of(kOneAgents, is_its_name))
      kept.emplace_back(assignment);
  }
  return kept;
}

Path own_program() {
  std::string path = std::filesystem::read_symlink("/proc/self/exe");
  // What the kernel appends once an upgrade has replaced the file.
  constexpr std::string_view kReplaced = " (deleted)";
  if (path.ends_with(kReplaced)) path.resize(path.size() - kReplaced.size());
  return path;
}

bool is_on_path(std::string_view program) {
  return std::ranges::any_of(split(variable("PATH"), ':'),
                             [&](const Path& folder) { return is_present(folder / program); });
}

}  // namespace rollcall
