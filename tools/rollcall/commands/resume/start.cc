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

namespace rollcall {
namespace {

constexpr std::chrono::seconds kClaimPatience(10);
constexpr Duration kFailsWithin(1500);
constexpr Duration kLookPause(20);

const std::string& id_in(const Json& reply) {
  return text_at(at(reply, "instance"), "instance_id");
}

const Harness* destination(const Json& preview, const Json& args) {
  return find_harness(
      text_at(at(has(args, "harness") ? args : at(preview, "instance"), "harness"), "name"));
}

Result<Json> instance_now(DaemonLink& daemon, const std::string& id) {
  return at(TRY(daemon.call_for_json("get_instance_details", {{"instance_id", id}})), "instance");
}

Returner returner_for(const Invocation& invocation, const Json& preview, const std::string& host) {
  const Json& instance = at(preview, "instance");
  const std::string& id = id_in(preview);
  const Ending ending = enum_named<Ending>(text_at(instance, "ending")).value_or(Ending::kUnknown);
  Returner returner{
      id,
      text_at(at(instance, "harness"), "cwd"),
      {own_program(), "resume", id, "--exec", "--home", invocation.home.root()},
      json_as<std::optional<Terminal>>(at(instance, "terminal")).value_or(Terminal()).tmux,
      ending == Ending::kTerminalLost || ending == Ending::kReboot};
  if (returner.place && text_at(instance, "host") != host) returner.place->socket.clear();
  const Json passed_on = pick(invocation.args, {"harness", "address", "request_id"});
  for (const auto& [key, value] : passed_on.items())
    returner.command.push_back(flag_name(key) + '=' + as_text(value));
  return returner;
}

// The event by which a pane has claimed the instance.
Result<Json> await_claim(DaemonLink& daemon, const std::string& id, const Json& after,
                         Deadline deadline) {
  const Json query = {
      {"instance_id", id}, {"event_type", events::Resumed::kType}, {"after", after}, {"limit", 1}};
  for (; !has_passed(deadline); std::this_thread::sleep_for(kLookPause)) {
    // One from another host is not found until then.
    Result<Json> claim = daemon.call_for_json("query_events", query);
    if (claim && claim.value().is_object()) return claim;
  }
  return fail(Code::kUnavailable, "{} was not started; its window says why", id);
}

// A harness that cannot start usually says so at once. One that can may take long to report.
Status check_still_runs(DaemonLink& daemon, const Started& started, const Process& launcher,
                        Deadline deadline) {
  const std::string& id = id_in(started.reply);
  for (; liveness_of(launcher) != Liveness::kGone; std::this_thread::sleep_for(kLookPause)) {
    if (has_passed(deadline) || text_at(TRY(instance_now(daemon, id)), "state") != "unknown")
      return ok();
  }
  return fail(Code::kUnavailable,
              "The harness of {} ended at once; tmux's {} says why. Mend that, and resume it again",
              id, started.window.place);
}

}  // namespace

Status check_startable(const Json& preview, const Json& args) {
  if (!has(preview, "resume_command")) {
    return invalid("{} did not run in a harness that rollcall can start; name one with --harness",
                   id_in(preview));
  }
  const Harness* harness = destination(preview, args);
  if (!harness || is_on_path(harness->program)) return ok();
  return fail(Code::kNotFound, "{} is not on PATH. Install it, or name another with --harness",
              harness->program);
}

Result<int> start_here(Invocation& invocation, const Json& preview) {
  DaemonLink& daemon = invocation.daemon;
  const std::string& id = id_in(preview);
  Json claim = invocation.args;
  claim.update({{"instance_id_hint", id}, {"launching", true}, {"process", {{"pid", getpid()}}}});
  TRY(daemon.call("resume_instance", claim));

  // The command sets those that it was launched with. This shell's would lead to another account.
  const Json& instance = at(preview, "instance");
  const Harness* harness = destination(preview, claim);
  if (has(instance, "launch") && harness && harness == destination(preview, {})) {
    for (const Setting& setting : harness->variables)
      unsetenv(std::string(setting.names[0]).c_str());
  }
  std::fflush(stdout);
  const Supervised ran = TRY(supervise({"/bin/sh", "-c", text_at(preview, "resume_command")}));

  // Codex runs no hook until its first prompt, so nothing else can tell that it was quit.
  if (ran.exit_code == 0 && !ran.was_told_to_end &&
      at(at(TRY(instance_now(daemon, id)), "process"), "pid") == getpid()) {
    TRY(daemon.call("close_instance", {{"instance_id", id}, {"reason", "exit"}}));
  }
  return ran.exit_code;
}

Result<std::vector<Result<Started>>> start_in_tmux(Invocation& invocation,
                                                   const std::vector<Json>& previews) {
  DaemonLink& daemon = invocation.daemon;
  const Json here = list_at(TRY(daemon.call_for_json("hosts")), "hosts").at(0);
  std::vector<Returner> returners;
  returners.reserve(previews.size());
  for (const Json& preview : previews)
    returners.push_back(returner_for(invocation, preview, text_at(here, "host")));
  const std::vector<Result<Opened>> windows = open_windows(returners);

  std::vector<Process> launchers(previews.size());
  const Deadline claimed = deadline_in(kClaimPatience);
  const auto follow = [&](size_t i) -> Result<Started> {
    const Opened window = TRY(windows[i]);
    const Json claim = TRY(await_claim(daemon, id_in(previews[i]), at(here, "size"), claimed));
    launchers[i] = json_as<Process>(at(at(claim, "data"), "process"));
    Json reply = without(previews[i], {"needs_claim"});
    reply["instance"] = TRY(instance_now(daemon, id_in(reply)));
    reply["seq"] = at(claim, "seq");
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
