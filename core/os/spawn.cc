#include "core/os/spawn.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>
#include <tuple>

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::optional<mode_t> users_umask;  // Only if this process has set another for itself.

Path started_file() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number.
  return reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

// The archive's programs are run by its loader, which is then what the kernel takes us for.
bool is_run_from_archive() { return getauxval(AT_BASE) == 0; }

// Where the program may be, in the order of PATH.
Words places_of(const std::string& program) {
  if (program.empty() || program.find('/') != std::string::npos) return {program};
  const char* path = std::getenv("PATH");
  std::istringstream folders(std::string(path ? path : "/bin:/usr/bin") + ':');
  Words places;
  for (std::string folder; std::getline(folders, folder, ':');)
    places.push_back(Path(folder) / program);
  return places;
}

// The next three run between vfork and exec, in the parent's memory. So they
// make system calls only, and allocate nothing.

void reset_signals(bool keep_hang_up) {
  // All zeros mean the default. libc's sigaction refuses the signals that it uses itself, which its
  // posix_spawn leaves ignored.
  const struct sigaction by_default = {};
  for (int number = 1; number < NSIG; ++number) {
    if (number != SIGHUP || !keep_hang_up)
      syscall(SYS_rt_sigaction, number, &by_default, nullptr, size_t{NSIG / 8});
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// False, with errno, if it fails. `report` stays open, though perhaps under another number.
bool prepare_child(const Spawn& what, int& report) {
  const std::array sources = {what.input, what.output, what.errors};
  for (int target = 0; target < 3; ++target) {
    const int source = sources[target] < 0 ? open("/dev/null", O_RDWR) : sources[target];
    if (source == target) continue;
    if (source < 0 || dup2(source, target) < 0) return false;
    if (sources[target] < 0) close(source);
  }
  if (what.detached) {
    if (report != 3 && dup3(report, 3, O_CLOEXEC) < 0) return false;
    report = 3;
    closefrom(report + 1);
    if (setsid() < 0 || chdir("/") != 0) return false;
  }
  if (users_umask) umask(*users_umask);
  reset_signals(!what.detached && what.output == STDOUT_FILENO);
  return true;
}

// Returns only if it fails, with the reason. execvp would hand a file of unknown format to a shell.
int execute(const Words& places, char* const* arguments, char* const* environment) {
  int failure = ENOENT;
  for (const std::string& place : places) {
    execve(place.c_str(), arguments, environment);
    if (errno == ENOENT || errno == ENOTDIR) continue;
    failure = errno;
    if (failure != EACCES) break;
  }
  return failure;
}

}  // namespace

void set_own_umask(mode_t mask) { users_umask = umask(mask); }

// posix_spawn cannot set a umask, and changing ours around it would change every thread's.
Result<int> spawn(const Spawn& what) {
  if (what.command.empty()) return invalid("The command is empty");
  const std::string action = "run " + what.command[0];
  const Words places = places_of(what.command[0]);
  const std::vector<char*> arguments = pointers_to(what.command);
  const std::vector<char*> given =
      what.environment ? pointers_to(*what.environment) : std::vector<char*>();

  // The exec closes this pipe, or the child writes to it why there was none. Its end is kept clear
  // of the standard descriptors, which may be free.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure(action);
  const Descriptor reading(ends[0]);
  Descriptor writing(fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, 3));
  if (!writing) return system_failure(action);

  // Blocked, so that none of our handlers can run in the child.
  sigset_t all;
  sigset_t former;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  // fork would copy the page tables of all the daemon's memory, and posix_spawn sets no umask.
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (pid == 0) {
    int report = writing.get();
    const int reason =
        prepare_child(what, report)
            ? execute(places, arguments.data(), what.environment ? given.data() : environ)
            : errno;
    std::ignore = write(report, &reason, sizeof reason);
    _exit(127);
  }
  int failure = pid < 0 ? errno : 0;
  writing = Descriptor();
  if (pid > 0 && read(reading.get(), &failure, sizeof failure) > 0) waitpid(pid, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &former, nullptr);
  if (failure == 0) return pid;
  errno = failure;
  return system_failure(action);
}

Descriptor scratch_file(std::string_view content) {
  Descriptor file(memfd_create("rollcall", MFD_CLOEXEC));
  if (write_all(file.get(), content)) lseek(file.get(), 0, SEEK_SET);
  return file;
}

Result<int> spawn_with_input(const Words& command, std::string_view input) {
  const Descriptor file(memfd_create("input", MFD_CLOEXEC));
  TRY(write_all(file.get(), input));
  lseek(file.get(), 0, SEEK_SET);
  return spawn({command, clean_environment(), file.get(), -1, -1, true});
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
  constexpr auto kKept =
      std::to_array<std::string_view>({"HOME=",
                                       "PATH=",
                                       "USER=",
                                       "LOGNAME=",
                                       "LANG=",
                                       "LC_",
                                       "TZ=",
                                       "TZDIR=",
                                       "TMPDIR=",
                                       "TMUX_TMPDIR=",
                                       "XDG_",
                                       "DBUS_SESSION_BUS_ADDRESS=",
                                       "SSL_CERT_",
                                       "GH_CONFIG_DIR=",
                                       "DISPLAY=",
                                       "WAYLAND_DISPLAY=",
                                       "LD_LIBRARY_PATH=",
                                       "ROLLCALL_",
                                       "NEO_AGENT_IDENTITY=",
                                       "NEO_ORCHESTRATOR_SWARM_HEARTBEAT_TARGETS="});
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
  if (!is_run_from_archive()) return path;
  return Path(path).parent_path().parent_path() / "bin" / started_file().filename();
}

Path program_as_typed() {
  return is_run_from_archive() ? Path(program_invocation_name) : started_file();
}

Path find_on_path(std::string_view program) {
  for (const std::string& folder : split(variable("PATH"), ':')) {
    if (is_present(Path(folder) / program)) return Path(folder) / program;
  }
  return {};
}

}  // namespace rollcall
