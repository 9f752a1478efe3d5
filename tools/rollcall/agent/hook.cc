#include "tools/rollcall/agent/hook.h"

#include <array>
#include <csignal>

#include <poll.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/home/spool.h"
#include "core/json/skim.h"
#include "core/os/processes.h"
#include "net/api/operations/get_brief.h"
#include "net/api/operations/report.h"
#include "net/api/replies/brief.h"
#include "net/api/replies/write.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/agent/courier.h"
#include "tools/rollcall/agent/hook_files.h"
#include "tools/rollcall/agent/hook_report.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// If reports are waiting already, the daemon has just let another hook down.
constexpr Duration kPatienceBehindOthers(100);
constexpr int kInputSilenceMs = 400;

// The daemon has just answered, and a model without its brief works blind.
constexpr Duration kPatienceForBrief(1500);

Status spool_report(const Home& home, Report report, Timestamp occurred_at) {
  report.take_messages = false;
  report.address = {};
  report.occurred_at = occurred_at;
  const Process process = report.process ? identify_process(report.process.pid) : Process();
  TRY(home.prepare());
  TRY(Spool(home).add({api::report().encode(report), process}, report.request_id));
  return home.is_guest() ? start_courier(home) : ok();
}

// The reply is blank if the report was spooled instead. What the daemon refuses it would refuse
// again, so that is left out, and if nothing can be recorded the loss is counted.
Result<api::ReportReply> send_report(Invocation& invocation, const Report& report,
                                     Duration patience, Timestamp occurred_at) {
  // The daemon takes in its own spool before a report, but cannot see a guest's.
  if (invocation.home.is_guest() && !Spool(invocation.home).is_empty()) patience = {};
  Json args = api::report().encode(report);
  for (const Deadline deadline = deadline_in(patience); !has_passed(deadline);) {
    invocation.daemon.set_patience(
        std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now()));
    auto reply = invocation.daemon.ask<api::ReportReply>("report", args);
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
  TRY(spool_report(invocation.home, report, occurred_at));
  return api::ReportReply();
}

// Empty if none is owed, or it cannot be had now. Then it stays owed, for the next hook.
std::string owed_brief(DaemonLink& daemon, const api::ReportReply& reply) {
  if (reply.owed_brief == BriefForm::kNone) return {};
  daemon.set_patience(kPatienceForBrief);
  const auto brief = daemon.ask<api::BriefReply>(
      api::get_brief(), {reply.instance_id.text(), reply.owed_brief == BriefForm::kShort});
  return brief ? brief.value().brief : "";
}

Status confirm_brief(Invocation& invocation, const Report& report) {
  Report confirmation;
  confirmation.kind = Report::Kind::kBriefed;
  confirmation.harness = report.harness;
  confirmation.process = report.process;
  confirmation.request_id = new_request_id();
  TRY(send_report(invocation, confirmation, kPatienceBehindOthers, wall_time()));
  return ok();
}

// What the model is told: its id at each start, its brief when it has been away, and messages.
std::string context_for(const Report& report, const api::ReportReply& reply,
                        const std::string& brief) {
  std::vector<std::string> paragraphs;
  if (!reply.instance_id.empty() && (report.kind == Report::Kind::kStart || !brief.empty())) {
    paragraphs.push_back(
        fmt::format("rollcall: you are instance {}. Your work is recorded automatically.",
                    reply.instance_id.text()));
  }
  if (!brief.empty()) paragraphs.push_back(brief);
  for (const Message& message : reply.messages) {
    paragraphs.push_back(fmt::format("rollcall: a message was left for you at {}:\n{}",
                                     format_time(message.time), without_tags(message.message)));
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
  if (flag_at(invocation.args, "deliver")) return run_courier(invocation);
  const Timestamp occurred_at = wall_time();
  const Json payload = read_payload();
  const Harness* harness = harness_meant_by(text_at(invocation.args, "harness"));
  if (!harness) return bad_usage("--harness must be " + harness_choices());
  if (!payload.is_object()) return invalid("The hook's input is not a JSON object");
  std::optional<HookCall> call = harness->read_hook(payload);
  if (!call || trim(call->conversation.session_id).empty()) return 0;
  const bool is_managed = flag_at(invocation.args, "managed");
  if (is_managed && is_internal(*harness, *call)) return 0;
  std::optional<Report> report = report_of(invocation.home, *harness, std::move(*call));
  if (!report) return 0;
  report->managed = is_managed;

  const bool behind_others =
      report->kind != Report::Kind::kStart && !Spool(invocation.home).is_empty();
  invocation.daemon.prefer_minimal_replies();
  const api::ReportReply reply = TRY(send_report(
      invocation, *report, behind_others ? kPatienceBehindOthers : kHookPatience, occurred_at));
  warn_if_refused(*report, reply.unroutable);
  const std::string brief = owed_brief(invocation.daemon, reply);
  const std::string context = context_for(*report, reply, brief);
  if (!context.empty()) print_json(dump(harness->context_output(payload, context)));
  if (!brief.empty() && std::fflush(stdout) == 0) TRY(confirm_brief(invocation, *report));
  return 0;
}

}  // namespace rollcall
