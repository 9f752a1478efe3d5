#include "tools/rollcall/setup/setup.h"

#include <unistd.h>

#include "core/base/text.h"
#include "core/home/config.h"
#include "core/home/setups.h"
#include "core/home/transcript_files.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/setup/guest_findings.h"
#include "tools/rollcall/setup/root_only.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct SetupOptions {
  std::string harness;
  bool remove = false;
  bool dry_run = false;
  bool no_mcp = false;
  bool system = false;
  std::optional<std::string> root;
  std::optional<std::string> program;
};
BOOST_DESCRIBE_STRUCT(SetupOptions, (), (harness, remove, dry_run, no_mcp, system, root, program))

struct LeftAfterRemoval {
  std::string home;
  bool daemon_running = false;
  std::string to_delete;

  static constexpr std::string_view kRequired = "home daemon_running to_delete";
};
BOOST_DESCRIBE_STRUCT(LeftAfterRemoval, (), (home, daemon_running, to_delete))

struct SetupSummary {
  std::vector<SetupOutcome> harnesses;
  std::optional<LeftAfterRemoval> left;
  std::optional<uint64_t> transcripts;  // Unless it was a removal.

  static constexpr std::string_view kRequired = "harnesses";
};
BOOST_DESCRIBE_STRUCT(SetupSummary, (), (harnesses, left, transcripts))

void show_outcome(const SetupOutcome& outcome, SetupMode mode) {
  say(outcome.title, Style::kBold);
  for (const FileOutcome& file : outcome.files) {
    if (file.result != FileResult::kLeftAlone) {
      say(fmt::format("  {}: {}{}", file.path,
                      mode.dry_run && file.result != FileResult::kUnchanged ? "would be " : "",
                      name_of(file.result)));
      say_lines(file.difference);
      continue;
    }
    say(fmt::format("  {}: left alone, because {}", file.path, file.reason), Style::kAttention);
    if (!file.snippet) continue;
    say(file.take_out == true ? "  Take these entries out by hand:"
        : mode.no_mcp         ? "  Take out any rollcall server, and merge this by hand:"
                              : "  Merge this into it by hand:");
    say_lines(*file.snippet);
  }
  if (!outcome.warning.empty())
    say(fmt::format("  {}. {}", outcome.warning, outcome.fix), Style::kAttention);
  if (outcome.left_to_do) say("  Left to do: " + *outcome.left_to_do);
}

LeftAfterRemoval what_is_left(const Home& home) {
  const std::string folder = shell_quote(home.root().string());
  return {.home = home.root(),
          .daemon_running = home.lock_holder().has_value(),
          .to_delete = fmt::format("rollcall stop --home {0} && rm -r {0}", folder)};
}

void show_what_is_left(const LeftAfterRemoval& left) {
  say(fmt::format("What was recorded is still in {}, with its key and settings{}.", left.home,
                  left.daemon_running ? ", and the daemon is running" : ""));
  say("An agent that is still open would start it afresh. Once none is, and no harness is set up, "
      "this deletes it all: " +
      left.to_delete);
  say("That leaves backups, exports, any NATS stream and its followers' copies, and the harnesses' "
      "own transcripts. `rollcall erase` takes words out of the stream and the copies too.");
}

// From now on its conversations should be on record, or no longer need be.
void note_setup(const Harness& harness, const Path& user_home, const Home& home) {
  if (!entries_of(harness, user_home).any && !managed_entries_of(harness).any)
    return Setups(home).forget(harness, user_home);
  if (const Status noted = Setups(home).note(harness, user_home, wall_time()); !noted)
    warn(noted.error().message + ". Conversations that hooks miss may go unnoticed.");
}

void show_summary(const SetupSummary& summary) {
  if (const uint64_t count = summary.transcripts.value_or(0); count > 0) {
    say(fmt::format("Found {} on this machine. `rollcall import` reads in what the log lacks.",
                    counted(count, "transcript")));
  }
  if (summary.left) show_what_is_left(*summary.left);
}

// False if some file has to be edited by hand.
bool show_outcomes(const std::vector<SetupOutcome>& outcomes, SetupMode mode, bool as_json) {
  bool complete = true;
  for (const SetupOutcome& outcome : outcomes) {
    if (!as_json) show_outcome(outcome, mode);
    complete &=
        std::ranges::count(outcome.files, FileResult::kLeftAlone, &FileOutcome::result) == 0;
  }
  return complete;
}

// The program that every user's hooks are to run.
Result<Path> program_for_everyone(const SetupOptions& options) {
  if (options.root && !std::filesystem::is_directory(*options.root))
    return invalid("--root must name a folder, and '{}' is none", *options.root);
  if (options.program && (!options.root || !options.program->starts_with('/') ||
                          !options.program->ends_with("/rollcall")))
    return bad_usage("--program goes with --root, and is the whole path of rollcall in that image");
  if (options.root && !options.program && !options.remove)
    return bad_usage("--root needs --program: the path that rollcall has in that image");
  if (!options.root && !options.dry_run && geteuid() != 0)
    return fail(Code::kForbidden, "Only root can change every user's settings; run this with sudo");
  if (!options.root && !options.remove) TRY(check_only_root_can_change(stable_program()));
  return options.program ? Path(*options.program) : stable_program();
}

// Every harness is meant by default, since a user may install any of them later.
Result<int> set_up_for_everyone(const SetupOptions& options, const Harness* named, bool as_json) {
  const Path program = TRY(program_for_everyone(options));
  const SetupMode mode{options.remove, options.dry_run};
  SetupSummary summary;
  for (const Harness& harness : harnesses()) {
    if (!named || &harness == named)
      summary.harnesses.push_back(
          set_up_managed(harness, options.root.value_or("/"), program, mode));
  }
  const bool complete = show_outcomes(summary.harnesses, mode, as_json);
  if (as_json) {
    print_json(encode(summary));
  } else if (!options.remove && !options.dry_run) {
    const auto is_clear = [](const SetupOutcome& one) { return one.warning.empty(); };
    say(complete && std::ranges::all_of(summary.harnesses, is_clear)
            ? "Sessions that start from now on are recorded, each in its own user's log."
            : "Until the above is mended, some sessions are not recorded.");
  }
  return complete ? 0 : 1;
}

Result<int> setup(Invocation& invocation) {
  const Path user_home = variable("HOME");
  const auto options = invocation.peek<SetupOptions>();
  const std::string& name = options.harness;
  const Harness* named = name.empty() ? nullptr : harness_meant_by(name);
  if (!name.empty() && !named) return bad_usage("The harness must be " + harness_choices());
  if (options.system) return set_up_for_everyone(options, named, invocation.json);
  if (options.root || options.program) return bad_usage("--root and --program go with --system");
  if (user_home.empty())
    return invalid("HOME is not set, so the harnesses' settings cannot be found");

  const SetupMode mode{options.remove, options.dry_run, options.no_mcp};
  const bool is_guest = invocation.home.is_guest();
  if (is_guest && !mode.dry_run) TRY(invocation.home.remember_host());
  std::vector<SetupOutcome> outcomes;
  size_t transcripts = 0;
  for (const Harness& harness : harnesses()) {
    if (named ? &harness != named : !is_installed(harness, user_home)) continue;
    outcomes.push_back(set_up(harness, user_home, invocation.home, mode));
    if (!mode.dry_run) note_setup(harness, user_home, invocation.home);
    if (!mode.removing && !is_guest)
      transcripts +=
          list_transcripts(harness.transcripts, transcript_places(harness, user_home)).files.size();
  }
  if (outcomes.empty() && mode.removing)
    warn("No harness was found, so there is nothing to remove.");
  if (outcomes.empty() && !mode.removing)
    return fail(Code::kNotFound, "No harness was found. Name one: rollcall setup {}",
                harness_choices());
  const bool complete = show_outcomes(outcomes, mode, invocation.json);
  if (const Result<Config> config = Config::load(invocation.home);
      config && config.value().replies_held_back && !mode.removing)
    warn(fmt::format("Replies are not recorded, so briefs lack them. {}", kHowToRecordReplies));
  if (is_guest && !mode.removing) {
    const DoctorFinding link = examine_link_to_host(invocation.home, invocation.daemon);
    if (link.severity != Severity::kOk) warn(fmt::format("{}. {}", link.message, link.fix));
  }
  SetupSummary summary{std::move(outcomes)};
  if (mode.removing && is_present(invocation.home.log()))
    summary.left = what_is_left(invocation.home);
  if (!mode.removing) summary.transcripts = transcripts;
  if (invocation.json) {
    print_json(encode(summary));
  } else {
    show_summary(summary);
  }
  return complete ? 0 : 1;
}

}  // namespace

Command define_setup() {
  return {"setup",
          "Put a harness's conversations on the roll: add the bridge, hooks and status line",
          "  rollcall setup\n  rollcall setup claude --dry-run\n  rollcall setup codex --remove",
          {{.key = "harness",
            .description = harness_choices() + ". By default, all that are installed.",
            .positional = "HARNESS",
            .choices = harness_names()},
           {"dry_run", "Show the change, and make none.", Option::Shape::kSwitch},
           {"no_mcp", "Hooks and status line alone: no tools for the agent. Removes the bridge.",
            Option::Shape::kSwitch},
           {"system", "As root: add hooks for every user, to the harnesses' managed settings.",
            Option::Shape::kSwitch},
           {"root", "With --system: write into the image in this folder instead."},
           {"program", "With --root: the path of rollcall in that image. It is not checked."},
           {"remove", "Undo it.", Option::Shape::kSwitch}},
          setup};
}

}  // namespace rollcall
