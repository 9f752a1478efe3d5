#include "tools/rollcall/hook.h"

#include <array>
#include <csignal>

#include <poll.h>
#include <unistd.h>

#include "core/json_skim.h"
#include "core/text.h"
#include "net/host/processes.h"
#include "net/host/spool.h"
#include "tools/rollcall/hook_report.h"
#include "tools/rollcall/reporter.h"
#include "tools/rollcall/terminal.h"

namespace rollcall {
namespace {

// If reports are waiting already, the daemon has just let another hook down.
constexpr Duration kPatienceBehindOthers(100);
constexpr int kInputSilenceMs = 400;

Status spool_report(const Home& home, HookReport& report, Timestamp occurred_at) {
  Spool::Entry entry{without(report.scrubbed(), {"take_messages", "address"})};
  entry.report["occurred_at"] = format_time(occurred_at);
  if (const auto pid = integer_at(at(entry.report, "process"), "pid"))
    entry.process = identify_process(*pid);
  TRY(home.prepare());
  return Spool(home).add(entry);
}

// What the model is told: its id at each start, its brief when it has lost its memory, and
// messages.
std::string context_for(DaemonLink& daemon, const Json& report, const Json& reply) {
  std::vector<std::string> paragraphs;
  const std::string& id = text_at(reply, "instance_id");
  const std::string& cause = text_at(report, "cause");
  if (text_at(report, "kind") == "start") {
    paragraphs.push_back(
        fmt::format("rollcall: you are instance {}. Your work is recorded automatically.", id));
  }
  if (cause == "resume" || cause == "compact" || text_at(report, "resumes") == id ||
      flag_at(reply, "brief_due")) {
    if (const Result<Json> brief = daemon.call_for_json("get_brief", {{"instance_id", id}}))
      paragraphs.push_back(text_at(brief.value(), "brief"));
  }
  for (const Json& message : list_at(reply, "messages")) {
    paragraphs.push_back(fmt::format("rollcall: a message was left for you at {}:\n{}",
                                     text_at(message, "time"), text_at(message, "message")));
  }
  return join(paragraphs, "\n\n");
}

}  // namespace

Json read_payload(std::string* copy) {
  JsonSkimmer skimmer;
  std::array<char, 65536> buffer;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  for (const Deadline give_up = deadline_in(std::chrono::seconds(2)); !has_passed(give_up);) {
    if (poll(&input, 1, skimmer.is_complete() ? 0 : kInputSilenceMs) <= 0) break;
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count <= 0) break;
    skimmer.feed({buffer.data(), static_cast<size_t>(count)});
    if (copy && copy->size() < limits::kBodyBytes)
      copy->append(buffer.data(), static_cast<size_t>(count));
  }
  return skimmer.result();
}

Result<int> run_hook(Invocation& invocation) {
  // A closing terminal hangs up on the very hook that reports it.
  for (const int number : {SIGPIPE, SIGHUP, SIGINT, SIGXFSZ}) std::signal(number, SIG_IGN);
  const Timestamp occurred_at = wall_time();
  const Json payload = read_payload();
  const Adapter* adapter = find_adapter(text_at(invocation.args, "harness"));
  if (!adapter) return bad_usage("--harness must be claude, codex, gemini or cursor");
  if (!payload.is_object()) return invalid("The hook's input is not a JSON object");
  HookReport report(invocation.home, *adapter, payload);
  if (report.args().is_null()) return 0;

  DaemonLink& daemon = invocation.daemon;
  const Deadline deadline = deadline_in(kHookPatience);
  const bool behind_others =
      text_at(report.args(), "kind") != "start" && !Spool(invocation.home).names().empty();
  daemon.set_patience(behind_others ? kPatienceBehindOthers : kHookPatience);
  const Result<Json> reply = daemon.call_for_json("report", report.args());
  if (!reply) {
    TRY(spool_report(invocation.home, report, occurred_at));
    return 0;
  }
  warn_if_refused(report.args(), reply.value());
  daemon.set_patience(std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now()) +
                      Duration(80));
  const std::string context =
      has(reply.value(), "instance_id") ? context_for(daemon, report.args(), reply.value()) : "";
  if (!context.empty()) print_json(dump(adapter->context_output(payload, context)));
  return 0;
}

}  // namespace rollcall
