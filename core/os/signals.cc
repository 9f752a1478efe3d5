#include "core/os/signals.h"

#include <csignal>

#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/deadline.h"

namespace rollcall {
namespace {

sigset_t block_signals(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// With no shell to say `fg`, the kernel does not stop us. A program that has put its screen away
// would then wait for ever to be continued.
void suspend() {
  const sigset_t stop = block_signals({SIGTSTP});
  std::raise(SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
  block_signals({SIGTSTP});
  kill(0, SIGCONT);
}

}  // namespace

Result<Descriptor> watch_ending_signals() {
  const sigset_t endings = block_signals({SIGINT, SIGTERM, SIGHUP});
  Descriptor watch(signalfd(-1, &endings, SFD_CLOEXEC));
  if (!watch) return system_failure("watch for signals");
  return watch;
}

Result<Supervised> supervise(const Words& command, Duration first_pulse,
                             const std::function<Duration()>& pulse) {
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t signals =
      block_signals({SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP});
  const int had_terminal = isatty(STDIN_FILENO);
  const int child = TRY(spawn({command}));
  bool told = false;
  for (Deadline next = deadline_in(first_pulse);;) {
    const int64_t left_ns = std::max<int64_t>((next - std::chrono::steady_clock::now()).count(), 0);
    const timespec timeout{left_ns / 1'000'000'000, left_ns % 1'000'000'000};
    siginfo_t signal{};
    const int number = sigtimedwait(&signals, &signal, &timeout);
    if (number == SIGTSTP) {
      suspend();
      continue;
    }
    told = told || number == SIGTERM || number == SIGHUP;
    if (int status = 0; waitpid(child, &status, WNOHANG) == child)
      return Supervised{exit_code_of(status), told || isatty(STDIN_FILENO) != had_terminal};
    // What the terminal sends, it sends to the child too; but a hang-up only to its session's
    // leader.
    const bool child_has_it = signal.si_code == SI_KERNEL && number != SIGHUP;
    if (number > 0 && number != SIGCHLD && !child_has_it) kill(child, number);
    if (has_passed(next)) next = deadline_in(pulse());
  }
}

}  // namespace rollcall
