#include <algorithm>

#include <unistd.h>

#include "core/base/text.h"
#include "core/os/processes.h"
#include "core/pricing/prices.h"
#include "net/api/operations/report.h"
#include "net/api/replies/write.h"
#include "projections/registry/instance_reply.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/agent/hook.h"
#include "tools/rollcall/agent/hook_report.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// `told` is the harness's own figure, for when the daemon gives none.
std::string status_text(std::string_view body, std::optional<int> told) {
  const auto instance = decode<InstanceReply>(body);
  const auto reply = decode<api::ReportReply>(body);
  const bool is_known = instance.created_at != Timestamp();
  Words parts = {is_known ? instance.instance_id.text() : "rollcall: no answer"};
  if (!instance.current_epic.empty())
    parts.push_back("Epic: " + shorten(instance.current_epic, 40));
  if (instance.context_reported) told = instance.context_percent;
  if (told) parts.push_back(fmt::format("Context: {}%", *told));
  if (instance.usage && instance.usage->cost_usd)
    parts.push_back(dollars(*instance.usage->cost_usd));
  // There is room only for the one that will stop it first.
  if (!reply.limits.empty())
    parts.push_back(
        limit_in_words(std::ranges::max(reply.limits, {}, &PlanLimit::used_percent), wall_time()));
  if (reply.others_need_you == 1) parts.emplace_back("1 other needs you");
  if (reply.others_need_you > 1)
    parts.push_back(fmt::format("{} others need you", reply.others_need_you));
  return join(parts, " | ");
}

// Empty if there is no answer. A daemon of an earlier release refuses what it does not know.
std::string reply_to(DaemonLink& daemon, const Report& report) {
  daemon.set_patience(kHookPatience);
  Json args = api::report().encode(report);
  while (true) {
    Result<std::string> body = daemon.call("report", args);
    if (body) return std::move(body).value();
    if (!has(body.error().details, "field") || !drop_refused_field(args, body.error())) return {};
  }
}

// Another tool may wrap our status line while we chain that tool, so that each calls the other.
struct Callers {
  bool ours = false;   // Our status line is among the processes above this one,
  bool chain = false;  // or the chained command is.
};

Callers find_callers(const std::string& chain) {
  Callers callers;
  for (int64_t pid = getppid(); pid > 1;) {
    const Words words = command_line_of(pid);
    const std::optional<ProcessFacts> facts = inspect_process(pid);
    if (!facts || words.empty()) break;
    const bool ours =
        facts->name.starts_with("rollcall") && std::ranges::count(words, "statusline");
    callers.ours |= ours;
    callers.chain |= words.back() == chain || join(std::span(words).subspan(1), " ") == chain ||
                     (ours && (std::ranges::count(words, chain) ||
                               std::ranges::count(words, "--chain=" + chain)));
    pid = facts->parent;
  }
  return callers;
}

// The user's own status line is their program's output, colours and all.
void run_chained(const std::string& chain, const std::string& input) {
  if (chain.empty()) return;
  const Result<Finished> ran =
      run_command({"/bin/sh", "-c", chain}, std::chrono::seconds(10), input);
  if (const std::string output = ran ? ran.value().output : ""; !output.empty())
    print_raw(output.ends_with('\n') ? output : output + '\n');
}

}  // namespace

Result<int> run_status_line(Invocation& invocation) {
  std::string input;
  const Json payload = read_payload(&input);
  std::string chain = text_at(invocation.args, "chain");
  const Callers callers = find_callers(chain);
  if (callers.chain) chain.clear();
  if (callers.ours) {
    run_chained(chain, input);
    return 0;
  }
  const Harness& harness = *std::ranges::find_if(harnesses(), &Harness::read_status_line);
  const auto [told, context_percent, plan_limits] = harness.read_status_line(payload);
  const HarnessFacts conversation{std::string(harness.name), told.session_id, told.cwd,
                                  told.transcript_path};
  const Path folder = told.cwd.empty() ? current_folder() : Path(told.cwd);
  if (is_excluded_here(exclusion_in(invocation.home), folder)) {
    run_chained(chain, input);
    say("Not recorded: this folder is excluded");
    return 0;
  }
  Report report = base_report(Report::Source::kStatusline, conversation, workplace_of(folder),
                              hooking_pid(harness), false);
  report.kind = Report::Kind::kHeartbeat;
  report.context_percent = context_percent;
  if (!plan_limits.windows.empty()) report.limits = as_json(plan_limits);
  Envelope::read(invocation.home).add_to(report);
  const std::string body = told.session_id.empty() ? "" : reply_to(invocation.daemon, report);

  run_chained(chain, input);
  say(status_text(body, context_percent));
  return 0;
}

}  // namespace rollcall
