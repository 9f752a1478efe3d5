#include "tools/rollcall/views/sheet.h"

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "projections/registry/plain_words.h"
#include "tools/rollcall/views/roll.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

std::string status_of(const InstanceReply& instance) {
  const std::string_view status =
      shown_as(instance) == ShownAs::kLost ? "lost" : name_of(instance.status);
  std::string why = ending_of(instance);
  if (why.empty()) why = in_plain_words(instance.stale_reason);
  return fmt::format("{}{}{}", status, why.empty() ? "" : " (" + why + ")",
                     instance.conflict ? " CONFLICT" : "");
}

std::string usage_of(const InstanceReply& instance) {
  if (!instance.usage) return "";
  return fmt::format("{}, for {}", cost_cell(instance).text,
                     counted(static_cast<uint64_t>(instance.usage->total), "token"));
}

std::string age_of(const InstanceReply& instance) {
  return format_age(std::chrono::seconds(instance.age_seconds)) + " ago";
}

std::string launch_of(const InstanceReply& instance) {
  const HarnessLaunch launch = instance.launch.value_or(HarnessLaunch());
  std::vector<std::string> words;
  words.reserve(launch.env.size() + launch.args.size());
  for (const auto& [name, value] : launch.env) words.push_back(name + '=' + shell_quote(value));
  for (const std::string& word : launch.args) words.push_back(shell_quote(word));
  return join(words, " ");
}

std::string process_of(const InstanceReply& instance) {
  if (!instance.process) return "";
  std::string pid = std::to_string(instance.process.pid);
  if (!instance.alive.has_value()) return pid;
  return pid + (*instance.alive ? " (alive)" : " (gone)");
}

std::string local_time(const std::optional<Timestamp>& time) {
  return time ? format_local(*time, "%Y-%m-%d %H:%M:%S %Z") : "";
}

}  // namespace

std::string place_of(const InstanceReply& instance) {
  const Terminal terminal = instance.terminal.value_or(Terminal());
  if (!terminal.tmux || terminal.tmux->session.empty()) return terminal.tty;
  return fmt::format("{}, tmux {}:{} ({}), pane {}", terminal.tty, terminal.tmux->session,
                     terminal.tmux->window.value_or(0), terminal.tmux->window_name,
                     terminal.tmux->pane);
}

std::string instance_sheet(const InstanceReply& instance) {
  Table sheet;
  const auto row = [&](const char* label, Cell value) {
    if (!value.text.empty()) sheet.add({{label, Style::kFaint}, std::move(value)});
  };
  const HarnessFacts& harness = instance.harness;
  const GitFacts git = instance.git.value_or(GitFacts());
  row("Id", {instance.instance_id.text() + (instance.archived ? " (archived)" : ""), Style::kBold});
  row("Title", instance.title);
  row("Project", instance.project + (instance.type == "MS" ? " (meta supervisor)" : ""));
  row("Status", status_of(instance));
  if (shown_as(instance) != ShownAs::kActive && shown_as(instance) != ShownAs::kClosed)
    row("State", state_cell(instance));
  row("Doing", instance.doing);
  if (instance.doing.empty()) row("Was doing", instance.was_doing);
  row("Failure", {instance.failure, Style::kBad});
  row("Last prompt", instance.last_prompt);
  row("Last reply", instance.last_reply);
  if (instance.reply_end != instance.last_reply) row("Which ends", instance.reply_end);
  row("Cost so far", usage_of(instance));
  row("Context", context_cell(instance));
  row("Epic", instance.current_epic);
  if (instance.current_seq.value != 0)
    row("Current seq", std::to_string(instance.current_seq.value));
  row("Created", local_time(instance.created_at));
  row("Last seen", fmt::format("{} ({})", local_time(instance.last_heartbeat), age_of(instance)));
  row("Closed", local_time(instance.closed_at));
  row("Parent", instance.parent_id.text());
  row("Previous", instance.previous_id.text());
  row("Tags", join(instance.tags, ", "));
  row("Identity", instance.identity);
  row("Host", instance.host);
  row("User", name_of(instance.user));
  if (instance.sandboxed) row("Sandboxed", "yes");
  row("Process", process_of(instance));
  row("Harness", harness.name);
  row("Model", instance.model);
  row("Session", harness.session_id);
  row("Folder", harness.cwd);
  row("Launched with", launch_of(instance));
  row("Terminal", place_of(instance));
  row("Transcript", harness.transcript_path);
  row("Worktree", git.worktree);
  row("Branch", std::string(trim(git.branch + " " + git.commit.substr(0, 7))));
  row("Remote", git.remote);
  row("Address", instance.unroutable ? "none, so it cannot be woken" : instance.address_type);
  if (!instance.initial_context.is_null()) row("Context given", dump(instance.initial_context));
  return sheet.render();
}

}  // namespace rollcall
