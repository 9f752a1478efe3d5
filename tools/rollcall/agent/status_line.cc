#include <algorithm>

#include <unistd.h>

#include "core/base/text.h"
#include "core/os/processes.h"
#include "net/api/operations/report.h"
#include "projections/registry/instance_reply.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/agent/hook.h"
#include "tools/rollcall/agent/hook_report.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// `told` is the harness's own figure, for when the daemon gives none.
std::string status_text(const InstanceReply& instance, std::optional<int> told) {
  if (instance.created_at == Timestamp())
    return "Instance: unknown | Context: " + (told ? fmt::format("{}%", *told) : "-");
  const std::chrono::duration<double, std::ratio<3600>> active =
      std::max(wall_time() - instance.created_at, Duration(0));
  return fmt::format("Instance: {} | Epic: {} | Context: {}% | Active: {:.1f}h",
                     instance.instance_id.text(),
                     instance.current_epic.empty() ? "-" : shorten(instance.current_epic, 40),
                     instance.context_percent, active.count());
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
  const auto [told, context_percent] = harness.read_status_line(payload);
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
  Envelope::read(invocation.home).add_to(report);
  invocation.daemon.set_patience(kHookPatience);
  const Result<InstanceReply> reply =
      told.session_id.empty() ? InstanceReply()
                              : invocation.daemon.ask<InstanceReply>(api::report(), report);

  run_chained(chain, input);
  say(status_text(reply ? reply.value() : InstanceReply(), context_percent));
  return 0;
}

}  // namespace rollcall
