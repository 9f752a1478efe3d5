#include <algorithm>

#include <unistd.h>

#include "core/base/text.h"
#include "core/os/processes.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/agent/hook.h"
#include "tools/rollcall/agent/hook_report.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

std::string status_text(const Json& instance, const Json& percent) {
  const std::string context = percent.is_number() ? dump(percent) + "%" : "-";
  const std::optional<Timestamp> created = read_time(text_at(instance, "created_at"));
  if (!created) return "Instance: unknown | Context: " + context;
  const std::chrono::duration<double, std::ratio<3600>> active =
      std::max(wall_time() - *created, Duration(0));
  return fmt::format(
      "Instance: {} | Epic: {} | Context: {} | Active: {:.1f}h", text_at(instance, "instance_id"),
      has(instance, "current_epic") ? shorten(text_at(instance, "current_epic"), 40) : "-", context,
      active.count());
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
  Json conversation = {{"session_id", told.session_id}};
  put(conversation, "transcript_path", told.transcript_path);
  conversation.update({{"name", harness.name}, {"cwd", told.cwd}});
  const Path folder = told.cwd.empty() ? current_folder() : Path(told.cwd);
  if (is_excluded_here(exclusion_in(invocation.home), folder)) {
    run_chained(chain, input);
    say("Not recorded: this folder is excluded");
    return 0;
  }
  Json report =
      base_report("statusline", conversation, workplace_of(folder), hooking_pid(harness), false);
  report["kind"] = "heartbeat";
  report.update(envelope_fields(invocation.home));
  if (context_percent) report["context_percent"] = *context_percent;
  invocation.daemon.set_patience(kHookPatience);
  const Result<Json> reply =
      told.session_id.empty() ? Json() : invocation.daemon.call_for_json("report", report);
  const Json instance = reply ? reply.value() : Json();

  run_chained(chain, input);
  say(status_text(instance,
                  at(has(instance, "context_percent") ? instance : report, "context_percent")));
  return 0;
}

}  // namespace rollcall
