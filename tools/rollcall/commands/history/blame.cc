#include "core/base/text.h"
#include "core/os/workplace.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

std::string how_it_changed(const Json& change) {
  const std::string& how = text_at(change, "how");
  std::string text = how == "tool" ? "with a file tool"
                     : how == "shell"
                         ? "while a command ran"
                         : fmt::format("in commit {} {}", text_at(change, "commit").substr(0, 7),
                                       text_at(change, "subject"));
  if (has(change, "subagent_id")) text += ", by its sub-agent " + text_at(change, "subagent_id");
  return flag_at(change, "certain") ? text
                                    : text + " (not certain: another agent's command ran too)";
}

void show_changes(const Json& reply, const std::string& path) {
  const Json* before = nullptr;
  for (const Json& change : list_at(reply, "changes")) {
    if (!before ||
        pick(*before, {"instance_id", "prompt"}) != pick(change, {"instance_id", "prompt"})) {
      if (before) say("");
      say(trim(fmt::format("{}  {}", text_at(change, "instance_id"),
                           shorten(text_at(change, "title"), 80))),
          Style::kBold);
      if (has(change, "prompt")) say("  asked: " + text_at(change, "prompt"));
    }
    say(fmt::format("  {}  {}", local_minute(change), how_it_changed(change)),
        flag_at(change, "certain") ? Style::kFaint : Style::kAttention);
    before = &change;
  }
  if (!before) {
    say(path.empty()       ? "No agent is known to have made that commit."
        : is_present(path) ? "No agent is known to have changed that file."
                           : fmt::format("There is no {}, and no agent is known to have changed "
                                         "it. Give a path from here, a commit's id, or HEAD.",
                                         path));
  }
  if (flag_at(reply, "truncated")) say("There are earlier changes; --limit shows more.");
  if (flag_at(reply, "partial"))
    say("Not every change by a command was seen here: the repository was too large or slow, or too "
        "much changed at once.",
        Style::kAttention);
}

Result<int> blame(Invocation& invocation) {
  Json& args = invocation.args;
  std::string typed(trim(text_at(args, "what")));
  // As an editor or a compiler names a line.
  if (!is_present(typed) && is_present(typed.substr(0, typed.find(':'))))
    typed.resize(typed.find(':'));
  if (ascii_lower(typed) == "head" && !is_present(typed)) typed = "HEAD";
  args.erase("what");
  if (typed.empty() + !has(args, "path") + !has(args, "commit") != 2)
    return bad_usage("Name one file or commit, as in: rollcall blame src/login.ts");
  const bool is_id = typed.size() >= 4 &&
                     ascii_lower(typed).find_first_not_of("0123456789abcdef") == std::string::npos;
  if (!typed.empty())
    args[(is_id || typed == "HEAD") && !is_present(typed) ? "commit" : "path"] = typed;
  if (text_at(args, "commit") == "HEAD") {
    args["commit"] = workplace_of(current_folder()).git.commit;
    if (text_at(args, "commit").empty()) return invalid("There is no commit here for HEAD to mean");
  }
  if (has(args, "path")) args["path"] = current_folder() / text_at(args, "path");
  if (std::error_code missing; std::filesystem::is_directory(text_at(args, "path"), missing))
    return invalid("{} is a folder; name a file in it", text_at(args, "path"));
  return ask_and_show(invocation, "blame",
                      [&](const Json& reply) { show_changes(reply, text_at(args, "path")); });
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
