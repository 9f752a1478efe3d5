#include "tools/rollcall/views/sheet.h"

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "tools/rollcall/views/roll.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

std::string status_of(const Json& instance) {
  std::vector<std::string> reasons;
  for (const char* key : {"ending", "stale_reason", "close_reason"}) {
    if (has(instance, key)) reasons.push_back(text_at(instance, key));
  }
  const std::string status =
      shown_as(instance) == ShownAs::kLost ? "lost" : text_at(instance, "status");
  return status + (reasons.empty() ? "" : " (" + join(reasons, ", ") + ")") +
         (flag_at(instance, "conflict") ? " CONFLICT" : "");
}

std::string age_of(const Json& instance) {
  return format_age(std::chrono::seconds(integer_at(instance, "age_seconds").value_or(0))) + " ago";
}

std::string launch_of(const Json& instance) {
  const auto launch = json_as<HarnessLaunch>(at(instance, "launch"));
  std::vector<std::string> words;
  words.reserve(launch.env.size() + launch.args.size());
  for (const auto& [name, value] : launch.env) words.push_back(name + '=' + shell_quote(value));
  for (const std::string& word : launch.args) words.push_back(shell_quote(word));
  return join(words, " ");
}

std::string local_time(const Json& instance, std::string_view key) {
  const std::optional<Timestamp> time = read_time(text_at(instance, key));
  return time ? format_local(*time, "%Y-%m-%d %H:%M:%S %Z") : "";
}

}  // namespace

std::string place_of(const Json& instance) {
  const Terminal terminal =
      json_as<std::optional<Terminal>>(at(instance, "terminal")).value_or(Terminal());
  if (!terminal.tmux || terminal.tmux->session.empty()) return terminal.tty;
  return fmt::format("{}, tmux {}:{} ({}), pane {}", terminal.tty, terminal.tmux->session,
                     terminal.tmux->window.value_or(0), terminal.tmux->window_name,
                     terminal.tmux->pane);
}

std::string instance_sheet(const Json& instance) {
  Table sheet;
  const auto row = [&](const char* label, Cell value) {
    if (!value.text.empty()) sheet.add({{label, Style::kFaint}, std::move(value)});
  };
  const Json& harness = at(instance, "harness");
  const Json& git = at(instance, "git");
  row("Instance",
      {text_at(instance, "instance_id") + (flag_at(instance, "archived") ? " (archived)" : ""),
       Style::kBold});
  row("Title", text_at(instance, "title"));
  row("Project", fmt::format("{} ({})", text_at(instance, "project"), text_at(instance, "type")));
  row("Status", status_of(instance));
  if (shown_as(instance) != ShownAs::kActive && shown_as(instance) != ShownAs::kClosed)
    row("State", state_cell(instance));
  row("Doing", text_at(instance, "doing"));
  row("Last prompt", text_at(instance, "last_prompt"));
  row("Last reply", text_at(instance, "last_reply"));
  row("Context", context_cell(instance));
  row("Epic", text_at(instance, "current_epic"));
  row("Created", local_time(instance, "created_at"));
  row("Last seen",
      fmt::format("{} ({})", local_time(instance, "last_heartbeat"), age_of(instance)));
  row("Closed", local_time(instance, "closed_at"));
  row("Parent", text_at(instance, "parent_id"));
  row("Previous", text_at(instance, "previous_id"));
  row("Tags", join(at(instance, "tags").get<std::vector<std::string>>(), ", "));
  row("Identity", text_at(instance, "identity"));
  row("Host", text_at(instance, "host"));
  if (has(instance, "process")) {
    const char* life = !has(instance, "alive")      ? ""
                       : flag_at(instance, "alive") ? " (alive)"
                                                    : " (gone)";
    row("Process", dump(at(at(instance, "process"), "pid")) + life);
  }
  row("Harness", text_at(harness, "name"));
  row("Model", text_at(instance, "model"));
  row("Session", text_at(harness, "session_id"));
  row("Folder", text_at(harness, "cwd"));
  row("Launched with", launch_of(instance));
  row("Terminal", place_of(instance));
  row("Transcript", text_at(harness, "transcript_path"));
  row("Worktree", text_at(git, "worktree"));
  row("Branch",
      std::string(trim(text_at(git, "branch") + " " + text_at(git, "commit").substr(0, 7))));
  row("Remote", text_at(git, "remote"));
  row("Address", flag_at(instance, "unroutable") ? "none, so it cannot be woken"
                                                 : text_at(instance, "address_type"));
  if (has(instance, "initial_context")) row("Context given", dump(at(instance, "initial_context")));
  return sheet.render();
}

}  // namespace rollcall
