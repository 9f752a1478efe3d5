#include "core/base/text.h"
#include "core/harness/claude/hooks.h"
#include "core/harness/copilot/reader.h"
#include "core/harness/program.h"

namespace rollcall {
namespace {

// Such as "write" or "shell(git push)". A prompt that follows the flag must not pass.
bool is_copilot_rule(std::string_view value) {
  const std::string_view name = value.substr(0, value.find('('));
  return !name.empty() && name.find(' ') == std::string_view::npos &&
         (name == value || value.ends_with(')'));
}

// A command that fails is a success too. Its code is on the last line of what the model is told.
bool copilot_tool_succeeded(const Json& payload) {
  constexpr std::string_view kCode = " completed with exit code ";
  const std::string& text = text_at(at(payload, "tool_result"), "text_result_for_llm");
  const size_t mark = text.rfind(kCode);
  return text_at(payload, "tool_name") != "Bash" || mark == std::string::npos ||
         text[mark + kCode.size()] == '0';
}

// Its hooks are nearly Claude Code's.
std::optional<HookCall> read_copilot_hook(const Json& sent) {
  constexpr std::string_view kAsking = "Run command: ";
  if (!sent.is_object()) return std::nullopt;
  Json payload = sent;
  if (has(sent, "agentName") && !has(sent, "hook_event_name"))
    payload["hook_event_name"] = "SubagentStart";
  for (const char* key : {"sessionId", "parent_agent_id"})
    put(payload, "session_id", at(sent, key));
  payload.erase("transcript_path");  // Only some hooks have it, and a sub-agent's names no file.
  if (at(sent, "source") == "new") payload["source"] = "startup";
  if (has(sent, "prompt")) payload["prompt"] = trim(text_at(sent, "prompt"));
  if (!copilot_tool_succeeded(sent)) payload["tool_response"] = {{"exit_code", 1}};
  if (at(sent, "hook_event_name") == "ErrorOccurred" && at(sent, "error_context") == "model_call")
    payload["hook_event_name"] = "StopFailure";
  // It fires even for a call that is allowed. Notification is the one that says that it waits.
  if (at(sent, "hook_event_name") == "PermissionRequest") return std::nullopt;
  if (const std::string& message = text_at(sent, "message"); message.starts_with(kAsking))
    payload.update(
        {{"tool_name", "Bash"}, {"tool_input", {{"command", message.substr(kAsking.size())}}}});
  if (text_at(sent, "tool_name").find('-') != std::string::npos)
    payload["mcp_server"] = Json::object();
  std::optional<HookCall> call = read_claude_hook(payload);
  // A prompt always follows a start, and only what is said at that stays in the conversation.
  if (call && call->cause == "resume") call->take_messages = false;
  return call;
}

}  // namespace

Harness copilot_harness() {
  using enum Setting::Takes;
  return {
      .name = "copilot",
      .title = "Copilot CLI",
      .program = "copilot",
      .resume_word = "--resume",
      .prompt_flag = "-i",
      .flags = {{{"--model", "--reasoning-effort", "--context", "--agent", "--mode", "--auto-tier",
                  "--disable-mcp-server", "--enable-mcp-server"},
                 kName},
                {{"--allow-tool", "--deny-tool", "--allow-url", "--deny-url", "--available-tools",
                  "--excluded-tools"},
                 kOther,
                 true,
                 is_copilot_rule},
                {{"--add-dir", "--plugin-dir"}, kPath},
                {{"--allow-all", "--yolo", "--allow-all-tools", "--allow-all-paths",
                  "--allow-all-urls", "--autopilot", "--plan", "--experimental", "--no-ask-user",
                  "--no-custom-instructions", "--disable-builtin-mcps", "--screen-reader"}}},
      .variables = {{{"COPILOT_HOME"}, kPath}, {{"COPILOT_MODEL"}, kName}},
      .bypasses = {"--allow-all", "--yolo", "--allow-all-tools", "--allow-all-paths",
                   "--allow-all-urls"},
      // It has no quit_reasons, since it says "user_exit" at a hang-up too.
      .is_one_shot =
          [](std::span<const std::string> words, bool has_terminal) {
            const bool is_piped = !has_terminal && !words.empty() &&
                                  words[0].ends_with("copilot") && !has_flag(words, {"--acp"});
            return is_piped || has_flag(words, {"-p", "--prompt"});
          },

      .server_separator = '-',
      .read_hook = read_copilot_hook,
      .context_output = [](const Json&,
                           const std::string& text) { return Json{{"additionalContext", text}}; },
      .marker_variable = "COPILOT_AGENT_SESSION_ID",
      .marker_is_session_id = true,

      .hooks_lack_reply = true,
      .transcripts = copilot_transcripts(),
      .files =
          [](const std::filesystem::path& user_home, Variables variable) {
            const std::filesystem::path moved = variable("COPILOT_HOME");
            const auto folder = moved.empty() ? user_home / ".copilot" : moved;
            return HarnessFiles{folder, folder / "hooks/rollcall.json", folder / "mcp-config.json"};
          },
      .managed = {.hooks = "/etc/github-copilot/policy.d/50-rollcall.json",
                  .command_key = "bash",
                  .timeout_key = "timeoutSec"},
      .hook_events = {"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse",
                      "PostToolUseFailure", "Notification", "Stop", "ErrorOccurred",
                      "SubagentStart", "SubagentStop", "PreCompact"},
      .flat_hooks = true,
      .server_type = "stdio",
      .left_to_do = "Restart any Copilot CLI sessions that are open.",
  };
}

}  // namespace rollcall
