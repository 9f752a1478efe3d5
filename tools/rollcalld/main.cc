#include <array>
#include <csignal>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/os/spawn.h"
#include "tools/rollcalld/daemon.h"
#include "tools/rollcalld/recovery.h"

namespace rollcall {
namespace {

// Goes on in a child that nobody waits for. The parent stays only to exit 0 once that is ready, or
// 1 if it ends first. Gives the function by which the child says so.
std::function<void()> detach() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) _exit(1);
  if (fork() != 0) {
    close(ends[1]);
    char ready = 0;
    _exit(read(ends[0], &ready, 1) == 1 ? 0 : 1);
  }
  close(ends[0]);
  setsid();
  return [end = ends[1]] {
    const Descriptor pipe(end);
    static_cast<void>(write_all(end, "!"));  // The parent may be gone, which is no matter.
  };
}

// Tells systemd, if it started the daemon, that clients can connect: see sd_notify(3).
void notify_systemd() {
  const std::string name = variable("NOTIFY_SOCKET");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (name.empty() || name.size() > sizeof address.sun_path) return;
  name.copy(address.sun_path, name.size());
  if (name[0] == '@') address.sun_path[0] = '\0';
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  constexpr std::string_view kReady = "READY=1";
  sendto(sender.get(), kReady.data(), kReady.size(), MSG_DONTWAIT,
         reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name.size()));
}

void add_lasting_flags(CLI::App& app, Json& flags) {
  for (const Field& field : lasting_flags()) {
    const std::string key(field.name);
    const std::string description(field.description);
    if (field.kind == Kind::kBoolean) {
      app.add_flag_function(
          flag_name(key), [&flags, key](int64_t on) { flags[key] = on > 0 ? "true" : "false"; },
          description);
    } else {
      app.add_option_function<std::string>(
          flag_name(key), [&flags, key](const std::string& typed) { flags[key] = typed; },
          description);
    }
  }
}

enum ExitCode { kSuccess, kFailure, kBadUsage };

ExitCode complain(const Error& error, ExitCode code) {
  fmt::print(stderr, "rollcalld: {}\n", printable(error.message));
  return code;
}

ExitCode run(int argc, char** argv) {
  CLI::App app("The rollcall daemon: a durable record of which agents are here, and what they did.",
               "rollcalld");
  app.footer(
      "Each setting also has a variable and a key in the home's config.toml: --stale-after,\n"
      "ROLLCALL_STALE_AFTER and stale_after, in that order of precedence.");
  app.set_version_flag("--version", fmt::format("rollcalld {}", version()));
  std::string home_flag;
  Launch launch;
  bool detached = false;
  app.add_option("--home", home_flag, "Where the log is kept (default ~/.local/state/rollcall)");
  add_lasting_flags(app, launch.flags);
  app.add_flag("--rebuild", launch.rebuild, "Discard the snapshots, and fold the whole log");
  app.add_flag("--accept-clock", launch.accept_clock,
               "Believe a clock that is over a year ahead of the log");
  app.fallthrough()->require_subcommand(0, 1);
  std::string backup;
  CLI::App* restoring = app.add_subcommand("restore", "Bring a backup back into an empty home");
  std::string lost_host;
  restoring->add_option("DIR", backup, "What `rollcall backup` wrote");
  restoring->add_option("--from-nats", lost_host,
                        "Instead, the host, or the origin, whose stream to rebuild the log from");
  restoring->require_option(1);
  const CLI::App* repairing =
      app.add_subcommand("repair", "Salvage a damaged log, keeping the original");
  app.add_flag("--detach", detached)->group("");
  app.add_option("--started-by", launch.started_by)->group("");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadUsage;
  }

  launch.on_ready = detached ? detach() : notify_systemd;
  if (const Status usable = check_flags(launch.flags); !usable)
    return complain(usable.error(), kBadUsage);
  const Status status = [&]() -> Status {
    const Home home = TRY(Home::locate(home_flag));
    if (!*restoring && !*repairing) return run_daemon(home, launch);
    const Config config = TRY(Config::load(home, launch.flags));
    if (!lost_host.empty()) return restore_from_nats(home, config, lost_host);
    return *repairing ? repair(home, config.host_name)
                      : restore_backup(home, config.host_name, Home(backup));
  }();
  return status ? kSuccess : complain(status.error(), kFailure);
}

}  // namespace
}  // namespace rollcall

int main(int argc, char** argv) {
  rollcall::set_own_umask(077);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit is then one more failed write.
  spdlog::set_default_logger(spdlog::stderr_logger_mt("rollcalld"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  try {
    return rollcall::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rollcalld: %s\n", error.what());
    return rollcall::kFailure;
  }
}
