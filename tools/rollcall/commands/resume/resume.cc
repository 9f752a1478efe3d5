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

struct ResumeOptions {
  bool exec = false;
  bool tmux = false;
  bool all = false;
};
BOOST_DESCRIBE_STRUCT(ResumeOptions, (), (exec, tmux, all))

struct AllResumed {
  std::vector<Json> instances;  // The replies, as they came.
  std::vector<LeftOut> left_out;

  static constexpr std::string_view kRequired = "instances left_out";
};
BOOST_DESCRIBE_STRUCT(AllResumed, (), (instances, left_out))

void tell_left_out(const std::vector<LeftOut>& left_out) {
  constexpr size_t kNamed = 10;
  for (const auto& [reason, words] : {std::pair{"still_open", "still open"},
                                      {"quit", "quit, or its window was closed"},
                                      {"finished", "a one-shot run that finished"},
                                      {"cut_short", "a one-shot run that was cut short"},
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

Error belongs_in_sandbox(const ResumeReply& preview) {
  const std::string& command = preview.sandbox_command;
  return fail(Code::kForbidden, "{} ran in a sandbox, and only --unsandboxed reopens it outside.{}",
              preview.id(),
              command.empty() ? "" : " Start its sandbox, and run this there: " + command)
      .with("sandbox_command", command);
}

class Resumer {
 public:
  explicit Resumer(Invocation& invocation)
      : invocation_(invocation),
        options_(invocation.peek<ResumeOptions>()),
        arguments_(invocation.peek<ResumeArguments>()),
        all_(options_.all || invocation.peek<ResumeScope>().as_of) {}

  Result<int> run() {
    TRY(check_usage());
    TRY(resolve_times(invocation_.args));
    if (!options_.tmux) return all_ ? resume_all() : resume_one();
    TRY(run_command({"tmux", "-V"}, std::chrono::seconds(10)));
    // One at a time, or each of two would open a window for the same agent.
    const Descriptor turn(open(invocation_.home.root().c_str(), O_RDONLY | O_CLOEXEC));
    flock(turn.get(), LOCK_EX);
    return all_ ? resume_all() : resume_one();
  }

 private:
  Status check_usage() {
    if (options_.exec && (options_.tmux || all_))
      return bad_usage("--exec runs one agent here, so it goes with neither --tmux nor --all");
    const auto scope = invocation_.peek<ResumeScope>();
    if (all_ && arguments_.instance_id_hint) return bad_usage("Give a hint or --all, not both");
    if (!all_ && scope.host) return bad_usage("--host goes with --all; a hint needs none");
    if (!all_ && !arguments_.instance_id_hint) arguments_.instance_id_hint = scope.project;
    if (arguments_.harness.is_string() && !as_text(arguments_.harness).starts_with('{')) {
      const Harness* harness = harness_meant_by(as_text(arguments_.harness));
      if (!harness) return bad_usage("--harness must be " + harness_choices());
      arguments_.harness = as_json(HarnessFacts{.name = std::string(harness->name)});
    }
    return ok();
  }

  Result<int> resume_one() {
    ResumeArguments dry_run = arguments_;
    dry_run.request_id.reset();
    dry_run.dry_run = true;
    const ResumeReply preview = TRY(ask_to_resume(invocation_.daemon, dry_run));
    if (preview.belongs_inside(arguments_)) return belongs_in_sandbox(preview);
    TRY(prepare(preview));
    if (options_.exec) return start_here(invocation_.daemon, preview, arguments_);
    const std::vector<Result<ResumeReply>> replies = bring_back({preview});
    const ResumeReply reply = TRY(replies[0]);
    if (invocation_.json) print_json(reply.body);
    return 0;
  }

  Result<int> resume_all() {
    arguments_ = {.harness = arguments_.harness, .unsandboxed = arguments_.unsandboxed};
    Choice choice =
        TRY(choose_lost(invocation_.daemon, invocation_.peek<ResumeScope>(), arguments_));
    std::erase_if(choice.previews, [&](const ResumeReply& preview) {
      if (preview.belongs_inside(arguments_)) {
        choice.left_out.push_back({preview.id(), "sandboxed"});
        warn(belongs_in_sandbox(preview).message);
        return true;
      }
      const Status ready = prepare(preview);
      if (!ready) choice.failures.push_back(ready.error());
      return !ready;
    });
    AllResumed resumed{.left_out = choice.left_out};
    for (const Result<ResumeReply>& result : bring_back(choice.previews)) {
      if (result) {
        resumed.instances.push_back(parse_stored(result.value().body));
      } else {
        choice.failures.push_back(result.error());
      }
    }

    std::fflush(stdout);
    if (invocation_.json) {
      print_json(encode(resumed));
    } else {
      tell_left_out(choice.left_out);
    }
    for (const Error& failure : choice.failures) warn(failure.message);
    if (choice.previews.empty() && choice.failures.empty())
      warn(std::ranges::count(choice.left_out, "sandboxed", &LeftOut::reason) > 0
               ? "Nothing else was lost."
               : "There is nothing to resume.");
    if (!options_.tmux && !invocation_.json && !choice.previews.empty())
      warn("Nothing was started. Run those commands, or add --tmux to have that done.");
    return choice.failures.empty() ? 0 : 1;
  }

  Status prepare(const ResumeReply& preview) const {
    for (const api::BriefWarning& warning : preview.warnings) {
      // That is why it is being resumed.
      if (preview.instance.ending != Ending::kUnknown && warning.code == "stale") continue;
      warn(preview.id() + ": " + warning.message);
    }
    return options_.exec || options_.tmux ? check_startable(preview, arguments_) : ok();
  }

  std::vector<Result<ResumeReply>> bring_back(const std::vector<ResumeReply>& previews) {
    if (options_.tmux) return open_in_tmux(previews);
    std::vector<Result<ResumeReply>> replies;
    replies.reserve(previews.size());
    for (const ResumeReply& preview : previews) replies.push_back(print_command(preview));
    return replies;
  }

  std::vector<Result<ResumeReply>> open_in_tmux(const std::vector<ResumeReply>& previews) {
    const auto results = start_in_tmux(invocation_, previews, arguments_);
    if (!results) return {results.error()};
    std::vector<Result<ResumeReply>> replies;
    std::set<std::string> attaches;
    for (const Result<Started>& result : results.value()) {
      replies.push_back(result ? Result<ResumeReply>(result.value().reply) : result.error());
      if (!result || invocation_.json) continue;
      const auto& [reply, window] = result.value();
      say(fmt::format("Opened {} in {}", reply.id(), window.place));
      if (!window.attach.empty()) attaches.insert(window.attach);
    }
    for (const std::string& attach : attaches) say("Attach with: " + attach);
    return replies;
  }

  // Printing a command claims nothing, since it may never be run. But one that is archived or on
  // another host must be brought here first, for its hook to find it; and one that has no command
  // is resumed on the spot.
  Result<ResumeReply> print_command(const ResumeReply& preview) {
    const std::string& id = preview.id();
    const std::string& command = preview.resume_command;
    ResumeReply reply = preview;
    if (command.empty() || preview.needs_claim) {
      ResumeArguments claim = arguments_;
      claim.instance_id_hint = id;
      claim.launching = !command.empty();
      reply = TRY(ask_to_resume(invocation_.daemon, claim));
      if (!command.empty())
        warn(id + ": It is now claimed for this host. Run this command, or `rollcall close` it.");
    }
    if (invocation_.json) return reply;
    if (command.empty()) {
      say_lines(reply.brief + "\n" + id + " is active again.");
    } else {
      say(command);
    }
    return reply;
  }

  Invocation& invocation_;
  const ResumeOptions options_;
  ResumeArguments arguments_;
  const bool all_;
};

}  // namespace

Command define_resume() {
  using Shape = Option::Shape;
  return {
      "resume",
      "Print the command that brings a conversation back, or run it",
      "  rollcall resume\n  rollcall resume odin --exec\n  rollcall resume 8f4a2b --harness codex "
      "--exec\n  rollcall resume --all --tmux",
      {{.key = "instance_id_hint",
        .description =
            "An id, the start of one, a project or words of a title. By default, the newest that "
            "is lost or stale.",
        .positional = "HINT"},
       {"all", "All that were lost with their terminal, killed, or cut off by a reboot.",
        Shape::kSwitch},
       {"as_of", "Everything that was open at this time."},
       {"project", "Only this project."},
       {"host", "With --all: take over the lost and stale of this host."},
       {"harness", "Go on in this harness, from the brief: " + harness_choices() + "."},
       {"exec", "Run the command here.", Shape::kSwitch},
       {"tmux", "Run each command in tmux, in the session, window and split that it had.",
        Shape::kSwitch},
       {"unsandboxed", "Reopen here one that ran in a sandbox.", Shape::kSwitch},
       {"process", "As JSON: the process that goes on as one that has no harness."},
       {"address", "As JSON: where it can be woken from now on."},
       {"request_id", "A unique name for this write, which makes it safe to retry."}},
      [](Invocation& invocation) { return Resumer(invocation).run(); }};
}

}  // namespace rollcall
