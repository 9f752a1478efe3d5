#include <algorithm>

#include "core/base/text.h"
#include "net/api/health.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/setup/doctor.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// If the daemon does not answer, that is the one thing observed.
Json fetch_health(Invocation& invocation) {
  invocation.daemon.never_start();
  invocation.daemon.set_patience(std::chrono::seconds(3));
  if (Result<Json> reply = invocation.daemon.call_for_json("health")) return reply.value();
  const health::Reason reason = invocation.home.lock_holder() ? health::Reason::kDaemonUnresponsive
                                                              : health::Reason::kDaemonDown;
  const Timestamp now = wall_time();
  return health::report({{health::Component::kHttp, health::Finding::observed(reason, now)}}, now);
}

Style style_of_state(const std::string& state) {
  if (state == "unknown") return Style::kFaint;
  return state == "healthy" ? Style::kGood : state == "degraded" ? Style::kAttention : Style::kBad;
}

void show_health(const Json& report) {
  const std::string& state = text_at(report, "state");
  say(fmt::format("rollcall is {}{}", state,
                  state == "healthy" ? "" : " (" + text_at(report, "reason") + ")"),
      style_of_state(state));
  Table table({"COMPONENT", "STATE", "REASON"});
  std::string fixes;
  for (const Json& component : list_at(report, "components")) {
    const std::string& key = text_at(component, "key");
    const std::string& reason = text_at(component, "reason");
    const std::string& mode = text_at(component, "mode");
    const std::string& own = text_at(component, "state");
    table.add({key,
               {mode == "enabled" ? own : mode, style_of_state(own)},
               mode == "enabled" && reason != "ok" ? reason : ""});
    if (const std::string_view fix = health::fix_for(reason); !fix.empty())
      fixes += fmt::format("{}: {}\n", printable(key), fix);
  }
  print_raw('\n' + table.render() + (fixes.empty() ? "" : '\n' + fixes));
}

Result<int> show_status(Invocation& invocation) {
  const Json report = fetch_health(invocation);
  invocation.json ? print_json(dump(report)) : show_health(health::as_known(report));
  return text_at(report, "state") == "healthy" ? 0 : 1;
}

void show_findings(const Json& findings) {
  Table table({"CHECK", "RESULT", "DETAIL"});
  for (const Json& finding : findings) {
    const std::string& severity = text_at(finding, "severity");
    const Style style = severity == "ok"       ? Style::kGood
                        : severity == "advice" ? Style::kAttention
                                               : Style::kBad;
    table.add({text_at(finding, "check"), {severity, style}, text_at(finding, "message")});
    if (has(finding, "fix")) table.add({"", "", "Fix: " + text_at(finding, "fix")});
  }
  print_raw('\n' + table.render());
}

Result<int> run_doctor(Invocation& invocation) {
  Json report = fetch_health(invocation);
  const Json findings = examine_installation(invocation.home, report);
  const auto problems = std::ranges::count_if(
      findings, [](const Json& finding) { return text_at(finding, "severity") == "problem"; });
  if (invocation.json) {
    put(report, "fix", health::fix_for(text_at(report, "reason")));
    report["findings"] = findings;
    print_json(dump(report));
  } else {
    show_health(health::as_known(report));
    show_findings(findings);
    if (problems > 0)
      print_raw('\n' + styled(fmt::format("Problems to mend: {}", problems), Style::kBad) + '\n');
  }
  return text_at(report, "state") == "healthy" && problems == 0 ? 0 : 1;
}

// The token is in the fragment, which a browser sends to no server.
Result<int> open_dashboard(Invocation& invocation) {
  const Home& home = invocation.home;
  TRY(invocation.daemon.call("live"));
  const std::string url =
      fmt::format("{}/#token={}", read_trimmed(home.endpoint()), read_trimmed(home.read_token()));
  invocation.json ? print_json(dump({{"url", url}})) : say(url);
  if (invocation.json || flag_at(invocation.args, "no_open") ||
      variable("DISPLAY", "WAYLAND_DISPLAY").empty()) {
    return 0;
  }
  // Other users can read a browser's arguments, so it is given a private file that leads there.
  TRY(write_file(
      home.dashboard_link(),
      fmt::format("<!doctype html><meta http-equiv=refresh content=\"0;url={}/#token={}\">\n",
                  read_trimmed(home.endpoint()), percent_encode(read_trimmed(home.read_token())))));
  if (!spawn({{"xdg-open", home.dashboard_link()}, std::nullopt, -1, -1, -1, true}))
    warn("xdg-open is missing, so open that address yourself");
  return 0;
}

}  // namespace

std::vector<Command> status_commands() {
  return {
      {"status", "Say whether the daemon is healthy", "  rollcall status", {}, show_status},
      {"doctor",
       "Check the daemon, the home and the harnesses, and say how to mend them",
       "  rollcall doctor",
       {},
       run_doctor},
      {"ui",
       "Print the dashboard's address, and open it",
       "  rollcall ui",
       {{"no_open", "Only print it.", Option::Shape::kSwitch}},
       open_dashboard},
      hosts_command(),
  };
}

}  // namespace rollcall
