#include "core/base/text.h"
#include "core/os/workplace.h"
#include "projections/history/replies.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct BlameOptions {
  std::string what;
  std::optional<std::string> path;
  std::optional<std::string> commit;
};
BOOST_DESCRIBE_STRUCT(BlameOptions, (), (what, path, commit))

std::string how_it_changed(const history::Blamed& change) {
  std::string text = "with a file tool";
  if (change.how == history::How::kShell) text = "while a command ran";
  if (change.how == history::How::kCommit)
    text = fmt::format("in commit {} {}", change.commit.substr(0, 7), change.subject);
  if (!change.subagent_id.empty()) text += ", by its sub-agent " + change.subagent_id.text();
  return change.certain ? text : text + " (not certain: another agent's command ran too)";
}

void show_changes(const history::BlameReply& reply, const std::string& path) {
  const history::Blamed* before = nullptr;
  for (const history::Blamed& change : reply.changes) {
    if (!before || before->instance_id != change.instance_id || before->prompt != change.prompt) {
      if (before) say("");
      say(trim(fmt::format("{}  {}", change.instance_id.text(), shorten(change.title, 80))),
          Style::kBold);
      if (change.prompt) say("  asked: " + *change.prompt);
    }
    say(fmt::format("  {}  {}", local_minute(change.time), how_it_changed(change)),
        change.certain ? Style::kFaint : Style::kAttention);
    before = &change;
  }
  if (!before) {
    say(path.empty()       ? "No agent is known to have made that commit."
        : is_present(path) ? "No agent is known to have changed that file."
                           : fmt::format("There is no {}, and no agent is known to have changed "
                                         "it. Give a path from here, a commit's id, or HEAD.",
                                         path));
  }
  if (reply.truncated) say("There are earlier changes; --limit shows more.");
  if (reply.partial)
    say("Not every change by a command was seen here: the repository was too large or slow, or too "
        "much changed at once.",
        Style::kAttention);
}

// Gives a path or a commit, and no `what`.
Result<BlameOptions> file_or_commit(BlameOptions options) {
  std::string typed(trim(options.what));
  options.what.clear();
  // As an editor or a compiler names a line.
  if (!is_present(typed) && is_present(typed.substr(0, typed.find(':'))))
    typed.resize(typed.find(':'));
  if (ascii_lower(typed) == "head" && !is_present(typed)) typed = "HEAD";
  if (typed.empty() + !options.path + !options.commit != 2)
    return bad_usage("Name one file or commit, as in: rollcall blame src/login.ts");
  const bool is_id = typed.size() >= 4 &&
                     ascii_lower(typed).find_first_not_of("0123456789abcdef") == std::string::npos;
  if ((is_id || typed == "HEAD") && !is_present(typed)) {
    options.commit = typed;
  } else if (!typed.empty()) {
    options.path = typed;
  }
  if (options.commit == "HEAD") {
    options.commit = workplace_of(current_folder()).git.commit;
    if (options.commit->empty()) return invalid("There is no commit here for HEAD to mean");
  }
  if (!options.path) return options;
  options.path = (current_folder() / *options.path).string();
  if (std::error_code missing; std::filesystem::is_directory(*options.path, missing))
    return invalid("{} is a folder; name a file in it", *options.path);
  return options;
}

Result<int> blame(Invocation& invocation) {
  const BlameOptions target = TRY(file_or_commit(invocation.take<BlameOptions>()));
  invocation.set(target);
  const auto show = [&](const history::BlameReply& reply) {
    show_changes(reply, target.path.value_or(""));
  };
  return ask_and_show(invocation, "blame", showing<history::BlameReply>(show));
}

}  // namespace

Command define_blame() {
  Command command =
      command_for("blame", "blame", "Find the conversation and prompt behind a file or commit",
                  "  rollcall blame src/login.ts\n  rollcall blame e664f36\n  rollcall blame HEAD");
  command.option("path").description = "A file, even if it could be a commit's id.";
  command.option("limit").alias = "-n";
  command
      .with({.key = "what",
             .description = "A file's path, a commit's id, or HEAD.",
             .positional = "WHAT"})
      .run = blame;
  return command;
}

}  // namespace rollcall
