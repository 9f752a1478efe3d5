#include <set>

#include <fcntl.h>
#include <sys/file.h>

#include "core/base/text.h"
#include "core/harness/harness.h"
#include "tools/rollcall/commands/resume/choice.h"
#include "tools/rollcall/commands/resume/start.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

void tell_left_out(const std::vector<LeftOut>& left_out) {
  constexpr size_t kNamed = 10;
  for (const auto& [reason, words] : {std::pair{"still_open", "still open"},
                                      {"quit", "quit, or its window was closed"},
                                      {"finished", "a one-shot run that finished"},
                                      {"closed", "closed"}}) {
    Words ids;
    for (const LeftOut& one : left_out) {
      if (one.reason == reason) ids.push_back(one.instance_id);
    }
    if (const size_t count = ids.size(); count > kNamed) {
      ids.resize(kNamed);
      ids.push_back(fmt::format("and {} more", count - kNamed));
    }
    if (!ids.empty()) warn(fmt::format("Left out ({}): {}", words, join(ids, ", ")));
  }
}

class Resumer {
 public:
  explicit Resumer(Invocation& invocation)
      : invocation_(invocation),
        args_(invocation.args),
        exec_(invocation.take("exec") == true),
        tmux_(invocation.take("tmux") == true),
        all_(invocation.take("all") == true || has(args_, "as_of")) {}

  Result<int> run() {
    TRY(check_usage());
    TRY(resolve_times(args_));
    if (!tmux_) return all_ ? resume_all() : resume_one();
    TRY(run_command({"tmux", "-V"}, std::chrono::seconds(10)));
    // One at a time, or each of two would open a window for the same agent.
    const Descriptor turn(open(invocation_.home.root().c_str(), O_RDONLY | O_CLOEXEC));
    flock(turn.get(), LOCK_EX);
    return all_ ? resume_all() : resume_one();
  }

 private:
  Status check_usage() {
    if (exec_ && (tmux_ || all_))
      return bad_usage("--exec runs one agent here, so it goes with neither --tmux nor --all");
    if (all_ && has(args_, "instance_id_hint")) return bad_usage("Give a hint or --all, not both");
    if (!all_ && has(args_, "host")) return bad_usage("--host goes with --all; a hint needs none");
    if (!all_ && has(args_, "project"))
      args_.emplace("instance_id_hint", invocation_.take("project"));
    if (has(args_, "harness") && !text_at(args_, "harness").starts_with('{')) {
      const Harness* harness = harness_meant_by(text_at(args_, "harness"));
      if (!harness) return bad_usage("--harness must be " + harness_choices());
      args_["harness"] = {{"name", harness->name}};
    }
    return ok();
  }

  Result<int> resume_one() {
    Json dry_run = without(args_, {"request_id"});
    dry_run["dry_run"] = true;
    const Json preview = TRY(invocation_.daemon.call_for_json("resume_instance", dry_run));
    TRY(prepare(preview));
    if (exec_) return start_here(invocation_, preview);
    const std::vector<Result<Json>> replies = bring_back(std::vector(1, preview));
    const Json reply = TRY(replies[0]);
    if (invocation_.json) print_json(dump(reply));
    return 0;
  }

  Result<int> resume_all() {
    Choice choice = TRY(choose_lost(invocation_.daemon, args_));
    args_ = pick(args_, {"harness"});
    std::erase_if(choice.previews, [&](const Json& preview) {
      const Status ready = prepare(preview);
      if (!ready) choice.failures.push_back(ready.error());
      return !ready;
    });
    Json reply = {{"instances", Json::array()}, {"left_out", Json::array()}};
    for (const Result<Json>& result : bring_back(choice.previews))
      result ? reply["instances"].push_back(result.value())
             : choice.failures.push_back(result.error());
    for (const LeftOut& one : choice.left_out)
      reply["left_out"].push_back({{"instance_id", one.instance_id}, {"reason", one.reason}});

    std::fflush(stdout);
    invocation_.json ? print_json(dump(reply)) : tell_left_out(choice.left_out);
    for (const Error& failure : choice.failures) warn(failure.message);
    if (choice.previews.empty() && choice.failures.empty()) warn("There is nothing to resume.");
    if (!tmux_ && !invocation_.json && !choice.previews.empty())
      warn("Nothing was started. Run those commands, or add --tmux to have that done.");
    return choice.failures.empty() ? 0 : 1;
  }

  Status prepare(const Json& preview) const {
    const Json& instance = at(preview, "instance");
    for (const Json& warning : list_at(preview, "warnings")) {
      // That is why it is being resumed.
      if (has(instance, "ending") && text_at(warning, "code") == "stale") continue;
      warn(text_at(instance, "instance_id") + ": " + text_at(warning, "message"));
    }
    return exec_ || tmux_ ? check_startable(preview, args_) : ok();
  }

  std::vector<Result<Json>> bring_back(const std::vector<Json>& previews) {
    if (tmux_) return open_in_tmux(previews);
    std::vector<Result<Json>> replies;
    replies.reserve(previews.size());
    for (const Json& preview : previews) replies.push_back(print_command(preview));
    return replies;
  }

  std::vector<Result<Json>> open_in_tmux(const std::vector<Json>& previews) {
    const auto results = start_in_tmux(invocation_, previews);
    if (!results) return {results.error()};
    std::vector<Result<Json>> replies;
    std::set<std::string> attaches;
    for (const Result<Started>& result : results.value()) {
      replies.push_back(result ? Result<Json>(result.value().reply) : result.error());
      if (!result || invocation_.json) continue;
      const auto& [reply, window] = result.value();
      say(fmt::format("Opened {} in {}", text_at(at(reply, "instance"), "instance_id"),
                      window.place));
      if (!window.attach.empty()) attaches.insert(window.attach);
    }
    for (const std::string& attach : attaches) say("Attach with: " + attach);
    return replies;
  }

  // Printing a command claims nothing, since it may never be run. But one that is archived or on
  // another host must be brought here first, for its hook to find it; and one that has no command
  // is resumed on the spot.
  Result<Json> print_command(const Json& preview) {
    const std::string& id = text_at(at(preview, "instance"), "instance_id");
    const std::string& command = text_at(preview, "resume_command");
    Json reply = preview;
    if (command.empty() || flag_at(preview, "needs_claim")) {
      Json claim = args_;
      claim["instance_id_hint"] = id;
      if (!command.empty()) claim["launching"] = true;
      reply = TRY(invocation_.daemon.call_for_json("resume_instance", claim));
      if (!command.empty())
        warn(id + ": It is now claimed for this host. Run this command, or `rollcall close` it.");
    }
    if (invocation_.json) return reply;
    command.empty() ? say_lines(text_at(reply, "brief") + "\n" + id + " is active again.")
                    : say(command);
    return reply;
  }

  Invocation& invocation_;
  Json& args_;
  const bool exec_;
  const bool tmux_;
  const bool all_;
};

}  // namespace

Command define_resume() {
  using Shape = Option::Shape;
  return {
      "resume",
      "Print the command that brings an agent back, or run it",
      "  rollcall resume\n  rollcall resume odin --exec\n  rollcall resume 8f4a2b --harness codex "
      "--exec\n  rollcall resume --all --tmux",
      {{.key = "instance_id_hint",
        .description = "An id, the start of one, an epic or a project. By default, the newest that "
                       "is lost or stale.",
        .positional = "HINT"},
       {"all", "Every agent that was lost with its terminal, killed, or cut off by a reboot.",
        Shape::kSwitch},
       {"as_of", "Everything that was open at this time."},
       {"project", "Only this project."},
       {"host", "With --all: take over the lost and stale agents of this host."},
       {"harness", "Go on in this harness, from the brief: " + harness_choices() + "."},
       {"exec", "Run the command here.", Shape::kSwitch},
       {"tmux", "Run each command in tmux, in the session, window and split that it had.",
        Shape::kSwitch},
       {"process", "As JSON: the process that goes on as an instance that has no harness."},
       {"address", "As JSON: where it can be woken from now on."},
       {"request_id", "A unique name for this write, which makes it safe to retry."}},
      [](Invocation& invocation) { return Resumer(invocation).run(); }};
}

}  // namespace rollcall
