#include "core/base/text.h"
#include "net/api/operations/history.h"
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
  std::optional<std::string> revision;
  std::optional<std::string> folder;
};
BOOST_DESCRIBE_STRUCT(BlameOptions, (), (what, path, commit, revision, folder))

std::string_view words_for(history::Doubt doubt) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"another agent's command ran too", "it wrote only what the file or git had already",
       "it committed this, and was not seen to write it",
       "what it wrote may not be what was committed"});
  return kWords[static_cast<size_t>(doubt)];
}

std::string how_it_was_inferred(history::Inference inferred, const std::string& path) {
  switch (inferred) {
    case history::Inference::kSameLines:
      return "its lines are in this commit";
    case history::Inference::kSameSubject:
      return "it had the same subject";
    case history::Inference::kChangedBefore:
      return fmt::format("it changed {} before that was committed", path);
    case history::Inference::kRenamed:
    case history::Inference::kMoved:
      break;
  }
  return "the file was then " + path;
}

std::string how_it_changed(const history::Blamed& change) {
  std::string text = "with a file tool";
  if (change.how == history::How::kShell) text = "while a command ran";
  if (change.how == history::How::kCommit)
    text = fmt::format("in commit {} {}", change.commit.substr(0, 7), change.subject);
  if (!change.subagent_id.empty()) text += ", by its sub-agent " + change.subagent_id.text();
  if (change.inferred)
    text += fmt::format(" (inferred: {})", how_it_was_inferred(*change.inferred, change.path));
  if (change.doubt) text += fmt::format(" (not certain: {})", words_for(*change.doubt));
  return text;
}

void show_changes(const history::BlameReply& reply, const std::string& path) {
  const history::Blamed* before = nullptr;
  std::string last_line;
  for (const history::Blamed& change : reply.changes) {
    if (!before || before->instance_id != change.instance_id || before->prompt != change.prompt) {
      if (before) say("");
      last_line.clear();
      say(trim(fmt::format("{}  {}", change.instance_id.text(), shorten(change.title, 80))),
          Style::kBold);
      if (change.prompt) say("  asked: " + *change.prompt);
    }
    const std::string line =
        fmt::format("  {}  {}", local_minute(change.time), how_it_changed(change));
    if (line != std::exchange(last_line, line))
      say(line, change.certain ? Style::kFaint : Style::kAttention);
    before = &change;
  }
  if (!before) {
    say(path.empty()       ? "No agent is known to have made that commit."
        : is_present(path) ? "No agent is known to have changed that file."
                           : fmt::format("There is no {}, and no agent is known to have changed "
                                         "it. Give a path from here, or a commit.",
                                         path));
  }
  if (reply.truncated) say("There are earlier changes; --limit shows more.");
  if (reply.partial)
    say("Not every change by a command was seen here: the repository was too large or slow, or too "
        "much changed at once.",
        Style::kAttention);
  if (reply.history_unread)
    say("A repository here is in a format that rollcall cannot read, such as reftable, so its "
        "commits and renames are not known.",
        Style::kAttention);
  if (reply.looked_back_to)
    say(fmt::format("Renames and rewritten commits were followed back only to {}.",
                    local_minute(*reply.looked_back_to)),
        Style::kAttention);
}

// Only the daemon reads git's objects.
bool is_commit(DaemonLink& daemon, const std::string& typed, const std::string& folder) {
  api::BlameRequest request{.revision = typed, .folder = folder};
  const Result<std::string> reply = daemon.call(api::blame(), request);
  return reply || text_at(reply.error().details, "field") != "commit";
}

// Gives a path or a commit, and no `what`.
Result<BlameOptions> file_or_commit(DaemonLink& daemon, BlameOptions options) {
  std::string typed(trim(options.what));
  options.what.clear();
  // As an editor or a compiler names a line.
  if (!is_present(typed) && is_present(typed.substr(0, typed.find(':'))))
    typed.resize(typed.find(':'));
  if (ascii_lower(typed) == "head" && !is_present(typed)) typed = "HEAD";
  if (typed.empty() + !options.path + !options.commit + !options.revision != 3)
    return bad_usage("Name one file or commit, as in: rollcall blame src/login.ts");
  const std::string folder = (current_folder() / options.folder.value_or("")).string();
  const bool is_from_head =
      typed == "HEAD" || typed.starts_with("HEAD~") || typed.starts_with("HEAD^");
  if (!typed.empty() && !is_present(typed) && (is_from_head || is_commit(daemon, typed, folder))) {
    options.revision = typed;
  } else if (!typed.empty()) {
    options.path = typed;
  }
  if (!options.path) options.folder = folder;
  if (!options.path) return options;
  options.path = (current_folder() / *options.path).string();
  if (std::error_code missing; std::filesystem::is_directory(*options.path, missing))
    return invalid("{} is a folder; name a file in it", *options.path);
  return options;
}

Result<int> blame(Invocation& invocation) {
  const BlameOptions target =
      TRY(file_or_commit(invocation.daemon, invocation.take<BlameOptions>()));
  invocation.set(target);
  const auto show = [&](const history::BlameReply& reply) {
    show_changes(reply, target.path.value_or(""));
  };
  return ask_and_show(invocation, "blame", showing<history::BlameReply>(show));
}

}  // namespace

Command define_blame() {
  Command command = command_for(
      "blame", "blame", "Find the conversation and prompt behind a file or commit",
      "  rollcall blame src/login.ts\n  rollcall blame e664f36\n  rollcall blame HEAD~1");
  command.option("path").description = "A file, even if it could be a commit's id.";
  command.option("limit").alias = "-n";
  command
      .with(
          {.key = "what",
           .description =
               "A file's path, or anything that git takes for a commit. A file of that name wins.",
           .positional = "WHAT"})
      .run = blame;
  return command;
}

}  // namespace rollcall
