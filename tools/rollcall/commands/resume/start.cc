#include "tools/rollcall/commands/resume/start.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <unistd.h>

#include "core/events/event.h"
#include "core/harness/harness.h"
#include "core/home/config.h"
#include "core/os/processes.h"
#include "core/os/signals.h"
#include "net/api/operations/close_instance.h"
#include "net/api/operations/get_instance_details.h"
#include "net/api/operations/query_events.h"
#include "net/api/replies/hosts.h"

namespace rollcall {
namespace {

constexpr std::chrono::seconds kClaimPatience(10);
constexpr Duration kFailsWithin(1500);
constexpr Duration kLookPause(20);

struct ClaimEvent {
  Seq seq;
  events::Resumed data;
};
BOOST_DESCRIBE_STRUCT(ClaimEvent, (), (seq, data))

const Harness* destination(const ResumeReply& preview, const ResumeArguments& arguments) {
  if (arguments.harness.is_null()) return find_harness(preview.instance.harness.name);
  return find_harness(json_as<HarnessFacts>(arguments.harness).name);
}

Result<InstanceReply> instance_now(DaemonLink& daemon, const std::string& id) {
  return TRY(daemon.ask<api::InstanceDetails>(api::get_instance_details(), {id})).instance;
}

Returner returner_for(const Home& home, const InstanceReply& instance,
                      const ResumeArguments& arguments, const std::string& host) {
  const std::string& id = instance.instance_id.text();
  Returner returner{id,
                    instance.harness.cwd,
                    {own_program(), "resume", id, "--exec", "--home", home.root()},
                    instance.terminal.value_or(Terminal()).tmux,
                    instance.ending == Ending::kTerminalLost || instance.ending == Ending::kReboot};
  if (returner.place && instance.host != host) returner.place->socket.clear();
  if (!arguments.harness.is_null())
    returner.command.push_back("--harness=" + as_text(arguments.harness));
  if (arguments.unsandboxed) returner.command.emplace_back("--unsandboxed");
  if (arguments.address) returner.command.push_back("--address=" + *arguments.address);
  if (arguments.request_id) returner.command.push_back("--request-id=" + *arguments.request_id);
  return returner;
}

// The event by which a pane has claimed the instance.
Result<ClaimEvent> await_claim(DaemonLink& daemon, const std::string& id, Seq after,
                               Deadline deadline) {
  const EventQuery query{.after = after,
                         .instance_id = id,
                         .event_type = std::string(events::Resumed::kType),
                         .limit = 1};
  for (; !has_passed(deadline); std::this_thread::sleep_for(kLookPause)) {
    // One from another host is not found until then.
    Result<ClaimEvent> claim = daemon.ask<ClaimEvent>(api::query_events(), query);
    if (claim && claim.value().seq.value != 0) return claim;
  }
  return fail(Code::kUnavailable, "{} was not started; its window says why", id);
}

// A harness that cannot start usually says so at once. One that can may take long to report.
Status check_still_runs(DaemonLink& daemon, const Started& started, const Process& launcher,
                        Deadline deadline) {
  const std::string& id = started.reply.id();
  for (; liveness_of(launcher) != Liveness::kGone; std::this_thread::sleep_for(kLookPause)) {
    if (has_passed(deadline) || TRY(instance_now(daemon, id)).state != InstanceState::kUnknown)
      return ok();
  }
  return fail(Code::kUnavailable,
              "The harness of {} ended at once; tmux's {} says why. Mend that, and resume it again",
              id, started.window.place);
}

}  // namespace

Status check_startable(const ResumeReply& preview, const ResumeArguments& arguments) {
  if (preview.resume_command.empty()) {
    return invalid("{} did not run in a harness that rollcall can start; name one with --harness",
                   preview.id());
  }
  const Harness* harness = destination(preview, arguments);
  if (!harness || is_on_path(harness->program)) return ok();
  return fail(Code::kNotFound, "{} is not on PATH. Install it, or name another with --harness",
              harness->program);
}

Result<int> start_here(DaemonLink& daemon, const ResumeReply& preview, ResumeArguments claim) {
  const std::string& id = preview.id();
  claim.instance_id_hint = id;
  claim.launching = true;
  claim.process = as_json(Process{.pid = getpid()});
  TRY(ask_to_resume(daemon, claim));

  // The command sets those that it was launched with. This shell's would lead to another account.
  const Harness* harness = destination(preview, claim);
  if (preview.instance.launch && harness && harness == destination(preview, {})) {
    for (const Setting& setting : harness->variables)
      unsetenv(std::string(setting.names[0]).c_str());
  }
  std::fflush(stdout);
  const Supervised ran = TRY(supervise({"/bin/sh", "-c", preview.resume_command}));

  // Codex runs no hook until its first prompt, so nothing else can tell that it was quit.
  if (ran.exit_code == 0 && !ran.was_told_to_end &&
      TRY(instance_now(daemon, id)).process.pid == getpid()) {
    TRY(daemon.call(api::close_instance(), {.instance_id = id, .reason = "exit"}));
  }
  return ran.exit_code;
}

Result<std::vector<Result<Started>>> start_in_tmux(Invocation& invocation,
                                                   const std::vector<ResumeReply>& previews,
                                                   const ResumeArguments& arguments) {
  DaemonLink& daemon = invocation.daemon;
  const api::HostReply here = TRY(daemon.ask<api::HostsReply>("hosts")).hosts.at(0);
  std::vector<Returner> returners;
  returners.reserve(previews.size());
  for (const ResumeReply& preview : previews)
    returners.push_back(returner_for(invocation.home, preview.instance, arguments, here.host));
  const std::vector<Result<Opened>> windows = open_windows(returners);

  std::vector<Process> launchers(previews.size());
  const Deadline claimed = deadline_in(kClaimPatience);
  const auto follow = [&](size_t i) -> Result<Started> {
    const Opened window = TRY(windows[i]);
    const ClaimEvent claim = TRY(await_claim(daemon, previews[i].id(), Seq{here.size}, claimed));
    launchers[i] = claim.data.process.value;
    ResumeReply reply = previews[i];
    reply.instance = TRY(instance_now(daemon, reply.id()));
    reply.seq = claim.seq;
    reply.needs_claim = false;
    reply.body = encode<api::BriefReply>(reply);
    return Started{std::move(reply), window};
  };
  std::vector<Result<Started>> results;
  results.reserve(previews.size());
  for (size_t i = 0; i < previews.size(); ++i) results.push_back(follow(i));

  const Deadline settled = deadline_in(kFailsWithin);
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i]) continue;
    if (const Status runs = check_still_runs(daemon, results[i].value(), launchers[i], settled);
        !runs)
      results[i] = runs.error();
  }
  return results;
}

}  // namespace rollcall
