#include "tools/rollcall/setup/setup.h"

#include "core/base/text.h"
#include "core/home/config.h"
#include "core/home/setups.h"
#include "core/home/transcript_files.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

void show_outcome(const Json& outcome, const Json& args) {
  say(text_at(outcome, "title"), Style::kBold);
  for (const Json& file : list_at(outcome, "files")) {
    const std::string& result = text_at(file, "result");
    if (result != "left_alone") {
      say(fmt::format("  {}: {}{}", text_at(file, "path"),
                      flag_at(args, "dry_run") && result != "unchanged" ? "would be " : "",
                      result));
      say_lines(text_at(file, "difference"));
      continue;
    }
    say(fmt::format("  {}: left alone, because {}", text_at(file, "path"), text_at(file, "reason")),
        Style::kAttention);
    say(flag_at(file, "take_out") ? "  Take these entries out by hand:"
        : flag_at(args, "no_mcp") ? "  Take out any rollcall server, and merge this by hand:"
                                  : "  Merge this into it by hand:");
    say_lines(text_at(file, "snippet"));
  }
  if (has(outcome, "warning"))
    say(fmt::format("  {}. {}", text_at(outcome, "warning"), text_at(outcome, "fix")),
        Style::kAttention);
  if (has(outcome, "left_to_do")) say("  Left to do: " + text_at(outcome, "left_to_do"));
}

Json what_is_left(const Home& home) {
  const std::string folder = shell_quote(home.root().string());
  return {{"home", home.root()},
          {"daemon_running", home.lock_holder().has_value()},
          {"to_delete", fmt::format("rollcall stop --home {0} && rm -r {0}", folder)}};
}

void show_what_is_left(const Json& left) {
  say(fmt::format("What was recorded is still in {}, with its key and settings{}.",
                  text_at(left, "home"),
                  flag_at(left, "daemon_running") ? ", and the daemon is running" : ""));
  say("An agent that is still open would start it afresh. Once none is, and no harness is set up, "
      "this deletes it all: " +
      text_at(left, "to_delete"));
  say("That leaves backups, exports, any NATS stream and its followers' copies, and the harnesses' "
      "own transcripts. `rollcall erase` takes words out of the stream and the copies too.");
}

// From now on its conversations should be on record, or no longer need be.
void note_setup(const Harness& harness, const Path& user_home, const Home& home) {
  if (!entries_of(harness, user_home).any) return Setups(home).forget(harness, user_home);
  if (const Status noted = Setups(home).note(harness, user_home, wall_time()); !noted)
    warn(noted.error().message + ". Conversations that hooks miss may go unnoticed.");
}

Result<int> setup(Invocation& invocation) {
  const Path user_home = variable("HOME");
  const std::string& name = text_at(invocation.args, "harness");
  const Harness* named = name.empty() ? nullptr : harness_meant_by(name);
  if (!name.empty() && !named) return bad_usage("The harness must be " + harness_choices());
  if (user_home.empty())
    return invalid("HOME is not set, so the harnesses' settings cannot be found");

  const SetupMode mode{flag_at(invocation.args, "remove"), flag_at(invocation.args, "dry_run"),
                       flag_at(invocation.args, "no_mcp")};
  Json outcomes = Json::array();
  size_t transcripts = 0;
  for (const Harness& harness : harnesses()) {
    if (named ? &harness != named : !is_installed(harness, user_home)) continue;
    outcomes.push_back(set_up(harness, user_home, invocation.home, mode));
    if (!mode.dry_run) note_setup(harness, user_home, invocation.home);
    if (!mode.removing)
      transcripts +=
          list_transcripts(harness.transcripts, transcript_places(harness, user_home)).files.size();
  }
  if (outcomes.empty() && mode.removing)
    warn("No harness was found, so there is nothing to remove.");
  if (outcomes.empty() && !mode.removing)
    return fail(Code::kNotFound, "No harness was found. Name one: rollcall setup {}",
                harness_choices());
  bool complete = true;
  for (const Json& outcome : outcomes) {
    if (!invocation.json) show_outcome(outcome, invocation.args);
    for (const Json& file : list_at(outcome, "files")) complete = complete && !has(file, "reason");
  }
  if (const Result<Config> config = Config::load(invocation.home);
      config && config.value().replies_held_back && !mode.removing)
    warn(fmt::format("Replies are not recorded, so briefs lack them. {}", kHowToRecordReplies));
  Json reply = {{"harnesses", outcomes}};
  if (mode.removing && is_present(invocation.home.log()))
    reply["left"] = what_is_left(invocation.home);
  if (!mode.removing) reply["transcripts"] = transcripts;
  if (invocation.json) print_json(dump(reply));
  if (!invocation.json && transcripts > 0) {
    say(fmt::format("Found {} on this machine. `rollcall import` reads in what the log lacks.",
                    counted(transcripts, "transcript")));
  }
  if (!invocation.json && has(reply, "left")) show_what_is_left(reply["left"]);
  return complete ? 0 : 1;
}

}  // namespace

Command define_setup() {
  return {"setup",
          "Put a harness's agents on the roll: add the bridge, hooks and status line",
          "  rollcall setup\n  rollcall setup claude --dry-run\n  rollcall setup codex --remove",
          {{.key = "harness",
            .description = harness_choices() + ". By default, all that are installed.",
            .positional = "HARNESS",
            .choices = harness_names()},
           {"dry_run", "Show the change, and make none.", Option::Shape::kSwitch},
           {"no_mcp", "Hooks and status line alone: no tools for the agent. Removes the bridge.",
            Option::Shape::kSwitch},
           {"remove", "Undo it.", Option::Shape::kSwitch}},
          setup};
}

}  // namespace rollcall
