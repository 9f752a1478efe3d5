#include <algorithm>

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/home/config.h"
#include "core/home/spool.h"
#include "net/api/health.h"
#include "net/api/replies/metrics.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/cli/daemon_control.h"
#include "tools/rollcall/setup/guest_findings.h"
#include "tools/rollcall/setup/harness_findings.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// What doctor adds to the daemon's report.
struct DoctorAdditions {
  std::string fix;
  std::vector<DoctorFinding> findings;

  static constexpr std::string_view kRequired = "findings";
};
BOOST_DESCRIBE_STRUCT(DoctorAdditions, (), (fix, findings))

class Examination {
 public:
  explicit Examination(const Home& home) : home_(home) {}

  void check_permissions() {
    if (!is_present(home_.root()))
      return pass("permissions", "The home is made at the first start");
    if (const std::optional<Path> barred = home_.barred_path()) {
      return fault("permissions", "You have no permission to use " + barred->string(),
                   "If it is yours: chmod -R u+rwX " + shell_quote(home_.root().string()));
    }
    Words open;
    for (const Path& path :
         {home_.root(), home_.token(), home_.read_token(), home_.signing_key()}) {
      if (!is_private(path)) open.push_back(shell_quote(path.string()));
    }
    if (open.empty()) return pass("permissions", "The home, its tokens and its key are private");
    fault("permissions", "Others have rights to the home, or to a secret in it",
          "chmod go= " + join(open, " "));
  }

  void check_config() {
    const Result<Config> config = Config::load(home_);
    if (config && config.value().replies_held_back)
      add("replies", Severity::kAdvice,
          "Replies are not recorded, as this log was begun without them",
          std::string(kHowToRecordReplies));
    if (config && config.value().arguments_held_back)
      add("arguments", Severity::kAdvice,
          "URLs, queries and MCP arguments are not recorded, as this log was begun without them",
          std::string(kHowToRecordArguments));
    if (config) check_notices(config.value().notify);
    for (const std::string& folder : config ? config.value().exclusion.folders() : Words()) {
      if (!is_present(folder + '/'))
        add("exclude", Severity::kAdvice, folder + " is excluded, but there is no such folder",
            "Check its spelling in config.toml.");
    }
    if (config) return pass("config", "The settings are valid");
    fault("config", config.error().message,
          "Correct it. Until then the daemon cannot start, and hooks leave out prompts, replies "
          "and commands.");
  }

  void check_versions(const std::string& running) {
    const Path daemon = daemon_program();
    const Result<Finished> ran = run_command({daemon, "--version"}, std::chrono::seconds(10));
    if (!ran || trim(ran.value().output) != fmt::format("rollcalld {}", version())) {
      return fault("version",
                   fmt::format("{} is missing, or is not {}", daemon.string(), version()),
                   "Install rollcall and rollcalld together.");
    }
    if (running != version()) {
      return fault("version", fmt::format("The daemon is {}, and this is {}", running, version()),
                   "rollcall restart");
    }
    pass("version", fmt::format("Both programs are {}", version()));
  }

  // What the daemon would have said itself, and why it may be away.
  void check_without_daemon() {
    if (home_.free_bytes().value_or(UINTMAX_MAX) < limits::kDiskReserveBytes)
      fault("disk", "The home's disk is full", std::string(health::fix_for("disk_full")));
    if (const size_t waiting = Spool(home_).names().size(); waiting > 0)
      add("spool", Severity::kAdvice, fmt::format("Events waiting for the daemon: {}", waiting),
          "rollcall start");
    if (const std::string last = last_daemon_line(home_); last.starts_with("rollcalld: "))
      fault("last_start", "The last start failed: " + last.substr(last.find(' ') + 1),
            "Once that is mended, run `rollcall start`.");
  }

  void check_observers(DaemonLink& daemon) {
    const auto reply = daemon.ask<api::MetricsReply>("metrics");
    if (!reply) return;
    for (const api::Metric& metric : reply.value().metrics) {
      const double count =
          metric.series.empty() ? 0 : metric.series[0].value.value_or(Number()).value;
      if (metric.name == "rollcall_unread_records_total" && count > 0) {
        add("transcripts", Severity::kAdvice,
            fmt::format("Records in harnesses' own files that could not be read: {:.0f}", count),
            "States and titles may lag behind the screen. A newer rollcall may read them.");
      }
      if (metric.name == "rollcall_unshown_notices" && count > 0) {
        add("notify", Severity::kAdvice,
            fmt::format("Notices that found no desktop, and nobody in tmux: {:.0f}", count),
            std::string(kHowToGetNotices));
      }
    }
  }

  void check_harnesses(DaemonLink* daemon, const Path& user_home) {
    std::ranges::move(examine_harnesses(home_, daemon, user_home), std::back_inserter(findings));
  }

  std::vector<DoctorFinding> findings;

 private:
  static constexpr std::string_view kHowToGetNotices =
      "Work in tmux, install notify-send on a desktop, or set notify.command in config.toml.";

  void check_notices(const NotifyConfig& notify) {
    if (!notify.command.empty() && !is_on_path(notify.command[0])) {
      fault("notify", notify.command[0] + " is not on PATH, so no notice is given",
            "Correct notify.command in config.toml.");
    }
    if (notify.command.empty() && !notify.on.empty() && !is_on_path("notify-send") &&
        !is_on_path("tmux")) {
      add("notify", Severity::kAdvice,
          "Neither notify-send nor tmux is on PATH, so no notice can be shown",
          std::string(kHowToGetNotices));
    }
  }

  void add(std::string check, Severity severity, std::string message, std::string fix) {
    findings.push_back({std::move(check), severity, std::move(message), std::move(fix)});
  }
  void pass(const char* check, const std::string& message) {
    add(check, Severity::kOk, message, "");
  }
  void fault(const char* check, const std::string& message, const std::string& fix) {
    add(check, Severity::kProblem, message, fix);
  }

  const Home& home_;
};

// The checks besides health. They only look.
std::vector<DoctorFinding> examine_installation(const Home& home, DaemonLink& daemon,
                                                const health::Report& report) {
  Examination examination(home);
  examination.check_permissions();
  examination.check_config();
  examination.check_versions(report.version);
  if (report.reason == "daemon_down") examination.check_without_daemon();
  const bool answers = !report.reason.starts_with("daemon_");
  if (answers) examination.check_observers(daemon);
  if (const Path user_home = variable("HOME"); !user_home.empty())
    examination.check_harnesses(answers ? &daemon : nullptr, user_home);
  return std::move(examination.findings);
}

// As the daemon gave it, which may be of a later release. If it does not answer, that is the one
// thing observed.
Json fetch_health(Invocation& invocation) {
  invocation.daemon.never_start();
  invocation.daemon.set_patience(std::chrono::seconds(3));
  if (const Result<std::string> body = invocation.daemon.call("health"))
    return parse_stored(body.value());
  const health::Reason reason = invocation.home.lock_holder() ? health::Reason::kDaemonUnresponsive
                                                              : health::Reason::kDaemonDown;
  const Timestamp now = wall_time();
  return as_json(
      health::report({{health::Component::kHttp, health::Finding::observed(reason, now)}}, now));
}

Style style_of_state(health::State state) {
  if (state == health::State::kUnknown) return Style::kFaint;
  if (state == health::State::kHealthy) return Style::kGood;
  return state == health::State::kDegraded ? Style::kAttention : Style::kBad;
}

// Its state if it is enabled, and otherwise its mode.
std::string state_in_a_word(const health::ComponentReport& component) {
  if (!component.mode) return "unknown";
  const bool is_enabled = component.mode == health::Mode::kEnabled;
  return std::string(is_enabled ? name_of(component.state) : name_of(*component.mode));
}

void show_health(const health::Report& report) {
  say(fmt::format("rollcall is {}{}", name_of(report.state),
                  report.state == health::State::kHealthy ? "" : " (" + report.reason + ")"),
      style_of_state(report.state));
  Table table({"COMPONENT", "STATE", "REASON"});
  std::string fixes;
  for (const health::ComponentReport& component : report.components) {
    const bool has_fault = component.mode == health::Mode::kEnabled && component.reason != "ok";
    table.add({component.key,
               {state_in_a_word(component), style_of_state(component.state)},
               has_fault ? component.reason : ""});
    if (const std::string_view fix = health::fix_for(component.reason); !fix.empty())
      fixes += fmt::format("{}: {}\n", printable(component.key), fix);
  }
  print_raw('\n' + table.render() + (fixes.empty() ? "" : '\n' + fixes));
}

void show_findings(const std::vector<DoctorFinding>& findings) {
  Table table({"CHECK", "RESULT", "DETAIL"});
  for (const DoctorFinding& finding : findings) {
    const Style style = finding.severity == Severity::kOk       ? Style::kGood
                        : finding.severity == Severity::kAdvice ? Style::kAttention
                                                                : Style::kBad;
    table.add({finding.check, {std::string(name_of(finding.severity)), style}, finding.message});
    if (!finding.fix.empty()) table.add({"", "", "Fix: " + finding.fix});
  }
  print_raw('\n' + table.render());
}

Result<int> examine_guest(Invocation& invocation) {
  const Home& home = invocation.home;
  DoctorAdditions found{.findings = {examine_link_to_host(home, invocation.daemon)}};
  if (const size_t waiting = Spool(home).names().size(); waiting > 0)
    found.findings.push_back(
        {"spool", Severity::kAdvice, fmt::format("Events that wait in this sandbox: {}", waiting),
         "They are sent once the host's daemon answers, and this sandbox is within its limits."});
  if (const Path user_home = variable("HOME"); !user_home.empty())
    std::ranges::move(examine_harnesses(home, nullptr, user_home),
                      std::back_inserter(found.findings));
  invocation.json ? print_json(encode(found)) : show_findings(found.findings);
  return std::ranges::count(found.findings, Severity::kProblem, &DoctorFinding::severity) == 0 ? 0
                                                                                               : 1;
}

Result<int> show_status(Invocation& invocation) {
  if (invocation.home.is_guest()) return examine_guest(invocation);
  const Json body = fetch_health(invocation);
  const auto report = json_as<health::Report>(body);
  if (invocation.json) {
    print_json(dump(body));
  } else {
    show_health(health::as_known(report));
  }
  return report.state == health::State::kHealthy ? 0 : 1;
}

Result<int> run_doctor(Invocation& invocation) {
  if (invocation.home.is_guest()) return examine_guest(invocation);
  Json body = fetch_health(invocation);
  const auto report = json_as<health::Report>(body);
  const std::vector<DoctorFinding> findings =
      examine_installation(invocation.home, invocation.daemon, report);
  const auto problems = std::ranges::count(findings, Severity::kProblem, &DoctorFinding::severity);
  if (invocation.json) {
    body.update(as_json(DoctorAdditions{std::string(health::fix_for(report.reason)), findings}));
    print_json(dump(body));
  } else {
    show_health(health::as_known(report));
    show_findings(findings);
    if (problems > 0)
      print_raw('\n' + styled(fmt::format("Problems to mend: {}", problems), Style::kBad) + '\n');
  }
  return report.state == health::State::kHealthy && problems == 0 ? 0 : 1;
}

}  // namespace

Command define_status() {
  return {"status", "Say whether the daemon is healthy", "  rollcall status", {}, show_status};
}

Command define_doctor() {
  return {"doctor",
          "Check the daemon, the home and the harnesses, and say how to mend them",
          "  rollcall doctor",
          {},
          run_doctor};
}

}  // namespace rollcall
