#include "core/base/text.h"
#include "core/home/config.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/cli/daemon_control.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr std::chrono::minutes kLongestWait(10);  // A start with --rebuild folds the whole log.

struct StartOutcome {
  int64_t pid = 0;
  std::string endpoint;
  std::string home;

  static constexpr std::string_view kRequired = "pid endpoint home";
};
BOOST_DESCRIBE_STRUCT(StartOutcome, (), (pid, endpoint, home))

struct StopOutcome {
  bool stopped = false;

  static constexpr std::string_view kRequired = "stopped";
};
BOOST_DESCRIBE_STRUCT(StopOutcome, (), (stopped))

Words as_flags(const Json& settings) {
  Words flags;
  for (const auto& [key, value] : settings.items()) {
    flags.push_back(flag_name(key) + "=" + as_text(value));
  }
  return flags;
}

Result<int> announce(Invocation& invocation, std::string_view news) {
  const Home& home = invocation.home;
  invocation.daemon.never_start();
  invocation.daemon.set_patience(kLongestWait);
  TRY(invocation.daemon.call("live"));
  const StartOutcome daemon{home.lock_holder().value_or(0), read_trimmed(home.endpoint()),
                            home.root()};
  if (invocation.json) {
    print_json(encode(daemon));
  } else {
    say(fmt::format("rollcall {} on {} (pid {}, home {})", news, daemon.endpoint, daemon.pid,
                    daemon.home));
  }
  return 0;
}

Result<int> launch_and_announce(Invocation& invocation, const Json& settings,
                                std::string_view news) {
  const Home& home = invocation.home;
  const Deadline deadline = deadline_in(kLongestWait);
  if (!home.lock_holder()) {
    const Status launched = launch_daemon(home, as_flags(settings), deadline);
    remove_quietly(home.stopped());
    TRY(launched);
  } else {
    news = "is running";
  }
  return announce(invocation, news);
}

Result<int> start_daemon(Invocation& invocation) {
  TRY(invocation.home.check_not_guest());
  if (!invocation.args.empty() && invocation.home.lock_holder()) {
    return fail(Code::kUnavailable,
                "The daemon is running already; `rollcall restart` takes new flags");
  }
  return launch_and_announce(invocation, invocation.args, "started");
}

Result<int> stop(Invocation& invocation) {
  TRY(invocation.home.check_not_guest());
  const Home& home = invocation.home;
  TRY(home.prepare());
  // On a full disk there may be no room to say so, and the daemon should stop all the same.
  if (const Status marked = write_file(home.stopped(), ""); !marked) warn(marked.error().message);
  const bool was_running = TRY(stop_daemon(home, deadline_in(std::chrono::seconds(60))));
  if (invocation.json) {
    print_json(encode(StopOutcome{was_running}));
  } else {
    say(fmt::format("rollcall {}. Nothing starts it until `rollcall start`.",
                    was_running ? "stopped" : "was not running"));
  }
  return 0;
}

// A daemon that was started here in its place would have nothing watching over it.
Result<int> restart_through_systemd(Invocation& invocation) {
  if (!invocation.args.empty()) {
    return fail(Code::kUnavailable,
                "systemd runs this daemon, and passes it no flags. Put settings in {}, or use "
                "`rollcall stop` and then `rollcall start` with the flags",
                invocation.home.config().string());
  }
  TRY(Config::load(invocation.home, Json::object()));
  TRY(restart_unit(kLongestWait));
  return announce(invocation, "restarted");
}

Result<int> restart(Invocation& invocation) {
  TRY(invocation.home.check_not_guest());
  const Home& home = invocation.home;
  TRY(home.prepare());
  if (is_run_by_unit(home)) return restart_through_systemd(invocation);
  Json settings = parse_stored(read_trimmed(home.launch()));
  if (!settings.is_object()) settings = Json::object();
  settings.update(invocation.args);
  TRY(Config::load(home, settings));  // Better to refuse now than to stop and fail to start.
  TRY(write_file(home.stopped(), fmt::format("{} {}", kRestarting, getpid())));
  if (const Result<bool> stopped = stop_daemon(home, deadline_in(std::chrono::seconds(60)));
      !stopped) {
    remove_quietly(home.stopped());
    return stopped.error();
  }
  return launch_and_announce(invocation, settings, "restarted");
}

Command with_daemon_flags(Command command) {
  for (const Field& field : lasting_flags()) {
    command.with({std::string(field.name), std::string(field.description),
                  field.kind == Kind::kBoolean ? Option::Shape::kSwitch : Option::Shape::kValue});
  }
  return command
      .with({"rebuild", "Discard the snapshots, and fold the whole log.", Option::Shape::kSwitch})
      .with({"accept_clock", "Believe a clock that is over a year ahead of the log.",
             Option::Shape::kSwitch});
}

}  // namespace

Command define_start() {
  return with_daemon_flags({"start",
                            "Start the daemon in the background",
                            "  rollcall start\n  rollcall start --stale-after 5m",
                            {},
                            start_daemon});
}

Command define_stop() {
  return {"stop",
          "Stop the daemon, and keep other commands from starting it",
          "  rollcall stop",
          {},
          stop};
}

Command define_restart() {
  return with_daemon_flags({"restart",
                            "Restart the daemon with the same flags, port and tokens",
                            "  rollcall restart",
                            {},
                            restart});
}

}  // namespace rollcall
