#include "tools/rollcall/agent/hook.h"

#include <array>
#include <csignal>

#include <poll.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/home/spool.h"
#include "core/json/skim.h"
#include "core/os/processes.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/agent/hook_report.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// If reports are waiting already, the daemon has just let another hook down.
constexpr Duration kPatienceBehindOthers(100);
constexpr int kInputSilenceMs = 400;

// The daemon has just answered, and a model without its brief works blind.
constexpr Duration kPatienceForBrief(1500);

Status spool_report(const Home& home, const Json& scrubbed, Timestamp occurred_at) {
  Spool::Entry entry{without(scrubbed, {"take_messages", "address"})};
  entry.report["occurred_at"] = format_time(occurred_at);
  if (const auto pid = integer_at(at(entry.report, "process"), "pid"))
    entry.process = identify_process(*pid);
  TRY(home.prepare());
  return Spool(home).add(entry);
}

// Gives the reply, or null if the report was spooled instead. What the daemon refuses it would
// refuse again, so that is left out, and if nothing can be recorded the loss is counted.
Result<Json> send_report(Invocation& invocation, HookReport& report, Json args, Duration patience,
                         Timestamp occurred_at) {
  for (const Deadline deadline = deadline_in(patience); !has_passed(deadline);) {
    invocation.daemon.set_patience(
        std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now()));
    Result<Json> reply = invocation.daemon.call_for_json("report", args);
    if (reply) return reply;
    const Error& error = reply.error();
    if (!has(error.details, "field") && error.code != Code::kTooLarge) break;
    if (drop_refused_field(args, error)) continue;
    TRY(Spool(invocation.home).count_loss(Spool::Loss::kRefused));
    return fail(error.code,
                "The daemon refused this event, so it is counted as a gap. {}. After an upgrade, "
                "run `rollcall restart`",
                error.message);
  }
  TRY(spool_report(invocation.home, report.scrubbed(args), occurred_at));
  return Json();
}

// Empty if none is owed, or it cannot be had now. Then it stays owed, for the next hook.
std::string owed_brief(DaemonLink& daemon, const Json& reply) {
  if (!has(reply, "owed_brief")) return {};
  daemon.set_patience(kPatienceForBrief);
  const Result<Json> brief = daemon.call_for_json(
      "get_brief",
      {{"instance_id", at(reply, "instance_id")}, {"short", at(reply, "owed_brief") == "short"}});
  return brief ? text_at(brief.value(), "brief") : "";
}

Status confirm_brief(Invocation& invocation, HookReport& report) {
  Json confirmation = pick(report.args(), {"source", "harness", "process"});
  confirmation.update({{"kind", "briefed"}, {"request_id", new_request_id()}});
  TRY(send_report(invocation, report, confirmation, kPatienceBehindOthers, wall_time()));
  return ok();
}

// What the model is told: its id at each start, its brief when it has been away, and messages.
std::string context_for(const Json& report, const Json& reply, const std::string& brief) {
  std::vector<std::string> paragraphs;
  if (has(reply, "instance_id") && (text_at(report, "kind") == "start" || !brief.empty())) {
    paragraphs.push_back(
        fmt::format("rollcall: you are instance {}. Your work is recorded automatically.",
                    text_at(reply, "instance_id")));
  }
  if (!brief.empty()) paragraphs.push_back(brief);
  for (const Json& message : list_at(reply, "messages")) {
    paragraphs.push_back(fmt::format("rollcall: a message was left for you at {}:\n{}",
                                     text_at(message, "time"),
                                     without_tags(text_at(message, "message"))));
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
  const Harness* harness = harness_meant_by(text_at(invocation.args, "harness"));
  if (!harness) return bad_usage("--harness must be " + harness_choices());
  if (!payload.is_object()) return invalid("The hook's input is not a JSON object");
  std::optional<HookCall> call = harness->read_hook(payload);
  if (!call || trim(call->conversation.session_id).empty()) return 0;
  HookReport report(invocation.home, *harness, std::move(*call));
  if (report.args().is_null()) return 0;

  const bool behind_others =
      text_at(report.args(), "kind") != "start" && !Spool(invocation.home).is_empty();
  const Json reply =
      TRY(send_report(invocation, report, report.args(),
                      behind_others ? kPatienceBehindOthers : kHookPatience, occurred_at));
  warn_if_refused(report.args(), reply);
  const std::string brief = owed_brief(invocation.daemon, reply);
  const std::string context = context_for(report.args(), reply, brief);
  if (!context.empty()) print_json(dump(harness->context_output(payload, context)));
  if (!brief.empty() && std::fflush(stdout) == 0) TRY(confirm_brief(invocation, report));
  return 0;
}

}  // namespace rollcall
