#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <unistd.h>

#include "core/event.h"
#include "core/text.h"
#include "tools/rollcall/command.h"
#include "tools/rollcall/harness/adapter.h"
#include "tools/rollcall/terminal.h"

namespace rollcall {
namespace {

constexpr std::chrono::seconds kTmuxTimeout(10);

struct Shutdown {
  std::string from;
  std::string to;
};

// When the daemon last went away. Harnesses that lose their terminal say goodbye as if they had
// been quit, so only this nearness tells a shutdown's victims from the rest. Goodbyes that came too
// late for the daemon are logged just after its next start.
Result<Shutdown> last_shutdown(DaemonLink& daemon) {
  const auto newest = [&](Json query) -> Result<Json> {
    query.update({{"order", "desc"}, {"limit", 1}});
    return daemon.call_for_json("query_events", query);
  };
  const Json start = TRY(newest({{"event_type", events::kLogStarted}}));
  const auto ended = read_time(text_at(TRY(newest({{"before", at(start, "seq")}})), "time"));
  if (!ended) return Shutdown{};
  return Shutdown{format_time(*ended - std::chrono::seconds(90)),
                  format_time(*read_time(text_at(start, "time")) + std::chrono::seconds(2))};
}

// A daemon that has only just started still lists the dead as active. So every open instance is
// tried, and the daemon refuses those that run.
bool may_be_cut_off(const Json& instance, const Shutdown& shutdown) {
  if (text_at(instance, "status") != "closed") return true;
  const std::string& reason = text_at(instance, "close_reason");
  const std::string& closed_at = text_at(instance, "closed_at");
  return (reason == "other" || reason == "exit" || reason == "bridge_ended") &&
         closed_at >= shutdown.from && closed_at <= shutdown.to;
}

Result<Words> instances_to_reopen(DaemonLink& daemon, const Json& args) {
  Json query = pick(args, {"as_of", "project", "host"});
  // This daemon's shutdown tells nothing of another host's agents.
  if (has(args, "host") && !has(args, "as_of")) query["status"] = "stale";
  query["limit"] = INT32_MAX;
  const Json list = TRY(daemon.call_for_json("list_instances", query));
  const Shutdown shutdown = TRY(last_shutdown(daemon));
  Words ids;
  for (const Json& instance : list_at(list, "instances")) {
    // A sub-agent comes back with its parent, if at all.
    if (has(instance, "agent_id") || !find_adapter(text_at(at(instance, "harness"), "name")))
      continue;
    const bool was_open = text_at(instance, "status") != "closed" && at(instance, "alive") != false;
    if (has(args, "as_of") ? was_open : may_be_cut_off(instance, shutdown))
      ids.push_back(text_at(instance, "instance_id"));
  }
  return ids;
}

// A claim holds until the instance goes stale, so a launch that cannot work must not make one.
Status check_installed(const std::string& harness) {
  const Adapter* adapter = find_adapter(harness);
  if (!adapter || is_on_path(adapter->program)) return ok();
  return fail(Code::kNotFound, "{} is not on PATH. Install it, or name another with --harness",
              adapter->program);
}

Status open_window(const std::string& name, const std::string& command) {
  const bool inside = !variable("TMUX").empty();
  Words words = {"tmux", "new-window", "-d"};
  if (!inside &&
      TRY(run_command({"tmux", "has-session", "-t", "=rollcall"}, kTmuxTimeout)).exit_code != 0) {
    words = {"tmux", "new-session", "-d", "-s", "rollcall"};
  } else if (!inside) {
    words.insert(words.end(), {"-t", "=rollcall:"});
  }
  // If the harness fails, the window stays to show why.
  words.insert(words.end(), {"-n", name, "/bin/sh", "-c",
                             command + " || { echo 'Press Enter to close.'; read -r _; }"});
  if (TRY(run_command(words, kTmuxTimeout)).exit_code != 0)
    return fail(Code::kUnavailable, "tmux could not open a window");
  return ok();
}

class Resumer {
 public:
  explicit Resumer(Invocation& invocation)
      : invocation_(invocation),
        exec_(invocation.take("exec") == true),
        tmux_(invocation.take("tmux") == true) {}

  Result<int> run() {
    Json& args = invocation_.args;
    const bool all = invocation_.take("all") == true || has(args, "as_of");
    if (exec_ && (tmux_ || all))
      return bad_usage("--exec runs one agent here, so it goes with neither --tmux nor --all");
    if (all && has(args, "instance_id_hint")) return bad_usage("Give a hint or --all, not both");
    if (!all && has(args, "host")) return bad_usage("--host goes with --all; a hint needs none");
    if (!all && has(args, "project")) args.emplace("instance_id_hint", invocation_.take("project"));
    if (has(args, "harness") && !text_at(args, "harness").starts_with('{')) {
      const Adapter* adapter = find_adapter(text_at(args, "harness"));
      if (!adapter) return bad_usage("--harness must be claude, codex, gemini or cursor");
      args["harness"] = {{"name", adapter->name}};
    }
    if (tmux_) TRY(run_command({"tmux", "-V"}, kTmuxTimeout));  // Before anything is claimed.
    TRY(resolve_times(args));
    if (all) return resume_all();
    const Json reply = TRY(resume_one(args));
    if (invocation_.json) print_json(dump(reply));
    if (tmux_) tell_where();
    return 0;
  }

 private:
  Result<int> resume_all() {
    Json replies = Json::array();
    int code = 0;
    for (const std::string& id : TRY(instances_to_reopen(invocation_.daemon, invocation_.args))) {
      Json args = pick(invocation_.args, {"harness"});
      args["instance_id_hint"] = id;
      const Result<Json> reply = resume_one(args);
      if (reply) {
        replies.push_back(reply.value());
      } else if (reply.error().code != Code::kInstanceAlive) {
        warn(reply.error().message);
        code = 1;
      }
    }
    if (invocation_.json) print_json(dump({{"instances", replies}}));
    if (replies.empty()) warn("There is nothing to resume.");
    if (!replies.empty() && tmux_) tell_where();
    return code;
  }

  // Printing a command claims nothing, since it may never be run. Running one claims the instance
  // first, so that of two racing resumers only one starts a harness.
  Result<Json> resume_one(Json args) {
    Json preview = without(args, {"request_id"});
    preview["dry_run"] = true;
    Json reply = TRY(invocation_.daemon.call_for_json("resume_instance", preview));
    const std::string id = text_at(at(reply, "instance"), "instance_id");
    const std::string command = text_at(reply, "resume_command");
    for (const Json& warning : list_at(reply, "warnings"))
      warn(id + ": " + text_at(warning, "message"));
    if (command.empty() && (exec_ || tmux_))
      return invalid("{} did not run in a harness that rollcall can start; name one with --harness",
                     id);
    args["instance_id_hint"] = id;
    if (!command.empty() && !exec_ && !tmux_) {
      // One that is archived or on another host must be brought here first, for its hook to find
      // it.
      args["launching"] = true;
      if (flag_at(reply, "needs_claim")) {
        reply = TRY(invocation_.daemon.call_for_json("resume_instance", args));
        warn(id + ": It is now claimed for this host. Run this command, or `rollcall close` it.");
      }
      if (!invocation_.json) say(command);
      return reply;
    }
    if (!command.empty()) {
      const Json& destination = has(args, "harness") ? args : at(reply, "instance");
      TRY(check_installed(text_at(at(destination, "harness"), "name")));
      args["launching"] = true;
    }
    reply = TRY(invocation_.daemon.call_for_json("resume_instance", args));
    if (exec_) {
      std::fflush(stdout);
      execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
      return system_failure("run the harness");
    }
    if (tmux_) TRY(open_window(id, command));
    if (!invocation_.json)
      tmux_ ? say("Opened " + id)
            : say_lines(text_at(reply, "brief") + "\n" + id + " is active again.");
    return reply;
  }

  void tell_where() const {
    if (!invocation_.json && variable("TMUX").empty()) say("Attach with: tmux attach -t rollcall");
  }

  Invocation& invocation_;
  const bool exec_;
  const bool tmux_;
};

}  // namespace

Command resume_command() {
  using Shape = Option::Shape;
  return {
      "resume",
      "Print the command that brings an agent back, or run it",
      "  rollcall resume\n  rollcall resume odin --exec\n  rollcall resume 8f4a2b --harness codex "
      "--exec\n  rollcall resume --all --tmux",
      {{.key = "instance_id_hint",
        .description =
            "An id, the start of one, an epic or a project. By default, the newest stale instance.",
        .positional = "HINT"},
       {"all", "Everything that a crash or the last shutdown ended.", Shape::kSwitch},
       {"as_of", "Everything that was open at this time."},
       {"project", "Only this project."},
       {"host", "With --all: take over the stale agents of this host."},
       {"harness", "Go on in this harness, from the brief: claude, codex, gemini or cursor."},
       {"exec", "Run the command here.", Shape::kSwitch},
       {"tmux", "Run each command in a tmux window of its own.", Shape::kSwitch},
       {"process", "As JSON: the process that goes on as an instance that has no harness."},
       {"address", "As JSON: where it can be woken from now on."},
       {"request_id", "A unique name for this write, which makes it safe to retry."}},
      [](Invocation& invocation) { return Resumer(invocation).run(); }};
}

}  // namespace rollcall
