#include "tools/rollcall/cli/supervise.h"

#include <csignal>

#include <sys/wait.h>
#include <unistd.h>

#include "core/base/deadline.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Supervised supervise(const Words& command, Duration first_pulse,
                     const std::function<Duration()>& pulse) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
    sigaddset(&signals, number);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, nullptr);

  const int had_terminal = isatty(STDIN_FILENO);
  const Result<int> child = spawn({command});
  if (!child) {
    warn(child.error().message);
    return {127};  // As a shell would say.
  }
  bool told = false;
  for (Deadline next = deadline_in(first_pulse);;) {
    const int64_t left_ns = std::max<int64_t>((next - std::chrono::steady_clock::now()).count(), 0);
    const timespec timeout{left_ns / 1'000'000'000, left_ns % 1'000'000'000};
    siginfo_t signal{};
    const int number = sigtimedwait(&signals, &signal, &timeout);
    told = told || number == SIGTERM || number == SIGHUP;
    if (int status = 0; waitpid(child.value(), &status, WNOHANG) == child.value())
      return {exit_code_of(status), told || isatty(STDIN_FILENO) != had_terminal};
    // What the terminal sends, it sends to the child too; but a hang-up only to its session's
    // leader.
    const bool child_has_it = signal.si_code == SI_KERNEL && number != SIGHUP;
    if (number > 0 && number != SIGCHLD && !child_has_it) kill(child.value(), number);
    if (has_passed(next)) next = deadline_in(pulse());
  }
}

}  // namespace rollcall
