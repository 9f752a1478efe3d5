#include "tools/rollcall/cli/daemon_control.h"

#include <csignal>
#include <thread>

#include <fcntl.h>
#include <sys/wait.h>

#include "core/base/text.h"
#include "core/os/processes.h"

namespace rollcall {
namespace {

constexpr std::chrono::milliseconds kPoll(2);

bool has_user_systemd() {
  const std::string runtime = variable("XDG_RUNTIME_DIR");
  return !runtime.empty() && is_present(runtime + "/systemd/private");
}

// A scope of its own keeps the daemon alive when the terminal that started it is closed, and its
// whole cgroup killed.
Words outside_callers_cgroup(const Words& command) {
  if (!has_user_systemd()) return {};
  Words wrapped = {"systemd-run", "--user", "--scope", "--quiet", "--collect", "--"};
  wrapped.insert(wrapped.end(), command.begin(), command.end());
  return wrapped;
}

// True if it became ready, or is still working at it at the deadline.
Result<bool> attempt(const Words& command, int log, Deadline deadline) {
  const int pid = TRY(spawn({command, clean_environment(), -1, -1, log, true}));
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0 && !has_passed(deadline))
    std::this_thread::sleep_for(kPoll);
  return status == 0;
}

}  // namespace

Path daemon_program() { return own_program().replace_filename("rollcalld"); }

std::string last_daemon_line(const Home& home) {
  const std::vector<std::string> lines = split(read_trimmed(home.daemon_log()), '\n');
  return lines.empty() ? "It said nothing" : lines.back();
}

Status launch_daemon(const Home& home, const Words& flags, Deadline deadline) {
  TRY(home.prepare());
  Words command = {daemon_program(), "--home", home.root(), "--detach"};
  command.insert(command.end(), flags.begin(), flags.end());
  const Descriptor log(
      open(home.daemon_log().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));

  if (const Words wrapped = outside_callers_cgroup(command); !wrapped.empty()) {
    if (const Result<bool> ready = attempt(wrapped, log.get(), deadline); ready && ready.value())
      return ok();
  }
  if (home.lock_holder() || TRY(attempt(command, log.get(), deadline)) || home.lock_holder())
    return ok();
  return fail(Code::kUnavailable, "The daemon did not start. {}", last_daemon_line(home));
}

bool is_run_by_unit(const Home& home) {
  const std::optional<int> pid = home.lock_holder();
  if (pid.value_or(0) == 0 || !has_user_systemd()) return false;
  const Result<Finished> shown = run_command(
      {"systemctl", "--user", "show", "--property=MainPID", "--value", "rollcall.service"},
      std::chrono::seconds(10));
  return shown && trim(shown.value().output) == std::to_string(*pid);
}

Status restart_unit(Duration patience) {
  const Words command = {"systemctl", "--user", "restart", "rollcall.service"};
  if (TRY(run_command(command, patience)).exit_code == 0) return ok();
  return fail(Code::kUnavailable,
              "The daemon did not start; `journalctl --user -u rollcall` says why");
}

Result<bool> stop_daemon(const Home& home, Deadline deadline) {
  int signalled = 0;
  while (const std::optional<int> pid = home.lock_holder()) {
    // Until a daemon is ready, the lock may still hold the pid of the one before it.
    if (*pid != signalled && inspect_process(*pid).value_or(ProcessFacts()).name == "rollcalld") {
      signalled = *pid;
      if (kill(signalled, SIGTERM) != 0 && errno != ESRCH) return system_failure("stop the daemon");
    }
    if (has_passed(deadline))
      return fail(Code::kUnavailable, "The daemon (pid {}) has not stopped yet", *pid);
    std::this_thread::sleep_for(kPoll);
  }
  return signalled != 0;
}

}  // namespace rollcall
