#include <cmath>

#include "core/harness/claude/hooks.h"
#include "core/harness/claude/reader.h"
#include "core/harness/program.h"

namespace rollcall {
namespace {

// Such as "Edit,Bash(git commit *) mcp__db". A prompt that follows the flag is taken for one of
// its values, and must not pass.
bool is_list_of_tools(std::string_view value) {
  int depth = 0;
  for (size_t i = 0; i < value.size(); ++i) {
    const auto c = static_cast<unsigned char>(value[i]);
    if (c == '(' || c == ')') depth += c == '(' ? 1 : -1;
    if (depth > 0 || c == ')' || c == ' ' || c == ',') continue;
    const bool starts_name = i == 0 || value[i - 1] == ' ' || value[i - 1] == ',';
    const std::string_view rest = value.substr(i);
    if (starts_name ? !std::isupper(c) && !rest.starts_with("mcp__") && rest != "default"
                    : !std::isalnum(c) && c != '_' && c != '-' && c != '*') {
      return false;
    }
  }
  return depth == 0;
}

void amends_plan(const Json& input, events::ToolStarted& work) {
  work.plan.push_back(
      {text_at(input, "subject"), text_at(input, "status"), text_at(input, "taskId")});
}

StatusLine read_claude_status_line(const Json& payload) {
  StatusLine line{hooks::conversation_in(payload)};
  if (const Json& workspace = at(payload, "workspace"); has(workspace, "project_dir"))
    line.conversation.cwd = text_at(workspace, "project_dir");
  if (const Json& used = at(at(payload, "context_window"), "used_percentage"); used.is_number())
    line.context_percent = std::lround(std::clamp(used.get<double>(), 0.0, 100.0));
  for (const auto& [name, minutes] : {std::pair{"five_hour", 5 * 60}, {"seven_day", 7 * 24 * 60}}) {
    const Json& window = at(at(payload, "rate_limits"), name);
    const Json& used = at(window, "used_percentage");
    const std::optional<int64_t> resets_at = integer_at(window, "resets_at");
    if (used.is_number() && resets_at)
      line.limits.windows.push_back({minutes, used.get<double>(), *resets_at});
  }
  return line;
}

std::optional<Obstacle> find_claude_obstacle(const SettingsView& around) {
  std::vector<std::filesystem::path> managed = {"/etc/claude-code/managed-settings.json"};
  for (const std::filesystem::path& file : around.list("/etc/claude-code/managed-settings.d")) {
    if (file.extension() == ".json") managed.push_back(file);
  }
  std::vector layers = {around.files.hooks, around.folder / ".claude/settings.json",
                        around.folder / ".claude/settings.local.json"};
  if (around.has_managed_hooks) layers.clear();  // Only the administrator can turn those off.
  layers.insert(layers.end(), managed.begin(), managed.end());
  if (const auto file = around.switched_off_in(layers, {"disableAllHooks"}, true))
    return Obstacle::switched_off(*file, "disableAllHooks");
  if (around.has_managed_hooks) return std::nullopt;
  if (const auto file = around.switched_off_in(managed, {"allowManagedHooksOnly"}, true))
    return Obstacle::managed_only(*file, "allowManagedHooksOnly");
  if (const std::string simple = around.variable("CLAUDE_CODE_SIMPLE");
      simple == "1" || simple == "true")
    return Obstacle::switched_off("CLAUDE_CODE_SIMPLE in this environment", "the variable");
  return std::nullopt;
}

}  // namespace

Harness claude_harness() {
  using enum Setting::Takes;
  return {
      .name = "claude",
      .title = "Claude Code",
      .program = "claude",
      .resume_word = "--resume",
      .flags = {{{"--model", "--fallback-model", "--effort", "--agent", "--permission-mode",
                  "--setting-sources", "--autocompact"},
                 kName},
                {{"--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools",
                  "--tools"},
                 kOther,
                 true,
                 is_list_of_tools},
                {{"--add-dir", "--mcp-config"}, kPath, true},
                {{"--settings", "--plugin-dir", "--system-prompt-file",
                  "--append-system-prompt-file"},
                 kPath},
                {{"--dangerously-skip-permissions", "--allow-dangerously-skip-permissions",
                  "--restricted", "--strict-mcp-config", "--disable-slash-commands", "--chrome",
                  "--no-chrome", "--ide", "--verbose", "--ax-screen-reader"}}},
      .variables = {{{"CLAUDE_CONFIG_DIR"}, kPath}, {{"ANTHROPIC_MODEL"}, kName}},
      .bypasses = {"--dangerously-skip-permissions", "--allow-dangerously-skip-permissions",
                   "--permission-mode bypassPermissions"},
      .quit_reasons = {"prompt_input_exit", "logout", "clear", "resume"},
      .is_one_shot = [](std::span<const std::string> words,
                        bool) { return has_flag(words, {"-p", "--print"}); },
      // It makes the file before it writes the first message.
      .holds_conversation =
          [](std::string_view transcript) {
            return transcript.find(R"("sessionId")") == std::string_view::npos ||
                   transcript.find(R"("type":"user")") != std::string_view::npos;
          },

      .tools = {{"Bash", hooks::runs},
                {"PowerShell", hooks::runs},
                {"Read", hooks::reads},
                {"Write", hooks::writes},
                {"Edit", hooks::edits},
                {"MultiEdit", hooks::edits},
                {"NotebookEdit", hooks::edits},
                {"WebFetch", hooks::fetches},
                {"WebSearch", hooks::searches},
                {"TodoWrite", hooks::plans},
                {"TaskCreate", amends_plan},
                {"TaskUpdate", amends_plan}},
      .question_tool = "AskUserQuestion",
      // Cursor runs Claude Code's hooks as well as its own.
      .read_hook =
          [](const Json& payload) {
            return has(payload, "cursor_version") ? std::nullopt : read_claude_hook(payload);
          },
      .context_output = claude_context_output,
      .read_status_line = read_claude_status_line,
      .read_meta =
          [](const Json& meta, CallOrigin& origin) {
            origin.call_id = text_at(meta, "claudecode/toolUseId");
          },
      .pid_variable = "CLAUDE_PID",
      .marker_variable = "CLAUDE_CODE_SESSION_ID",
      .marker_is_session_id = true,

      .transcripts = claude_transcripts(),
      .files =
          [](const std::filesystem::path& user_home, Variables variable) {
            const std::filesystem::path moved = variable("CLAUDE_CONFIG_DIR");
            const auto folder = moved.empty() ? user_home / ".claude" : moved;
            return HarnessFiles{folder, folder / "settings.json",
                                (moved.empty() ? user_home : moved) / ".claude.json"};
          },
      .managed = {"/etc/claude-code/managed-settings.d/50-rollcall.json"},
      .hook_events = {"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse",
                      "PostToolUseFailure", "PermissionRequest", "PermissionDenied", "Notification",
                      "Stop", "StopFailure", "SubagentStart", "SubagentStop", "PreCompact",
                      "PostCompact"},
      .server_type = "stdio",
      .find_obstacle = find_claude_obstacle,
      .left_to_do = "Restart any Claude Code sessions that are open.",
  };
}

}  // namespace rollcall
