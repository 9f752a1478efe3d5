#include "core/base/text.h"
#include "core/events/line.h"
#include "tools/rollcall/harness/adapter.h"

namespace rollcall {
namespace {

// Headless, what the start hook said comes back at the front of the prompt.
std::string_view without_hook_context(std::string_view prompt) {
  constexpr std::string_view kEnd = "</hook_context>";
  const size_t end = prompt.find(kEnd);
  return prompt.starts_with("<hook_context>") && end != std::string_view::npos
             ? trim(prompt.substr(end + kEnd.size()))
             : prompt;
}

// A shell command that fails is no error to Gemini; it only says so in the text for the model.
bool gemini_tool_succeeded(const Json& payload) {
  const Json& response = at(payload, "tool_response");
  const std::string& text = text_at(response, "llmContent");
  const size_t code = text_at(payload, "tool_name") == "run_shell_command"
                          ? text.rfind("\nExit Code: ")
                          : std::string::npos;
  return !has(response, "error") &&
         (code == std::string::npos || text.substr(code).starts_with("\nExit Code: 0"));
}

Json from_gemini(const Json& payload) {
  using namespace translation;
  const std::string& name = text_at(payload, "hook_event_name");
  if (name == "SessionStart") {
    // In a terminal it drops what this hook says to a conversation that is resumed.
    const std::string& source = text_at(payload, "source");
    return source == "resume" ? start(source) : taking_messages(start(source));
  }
  if (name == "SessionEnd") return end(text_at(payload, "reason"));
  if (name == "BeforeAgent")
    return taking_messages(prompt(without_hook_context(text_at(payload, "prompt"))));
  if (name == "AfterAgent") return turn_ended("completed");
  if (name == "BeforeTool") return event(events::kToolStarted, tool_data(payload));
  if (name == "AfterTool")
    return taking_messages(tool_finished(payload, gemini_tool_succeeded(payload)));
  if (name == "Notification" && text_at(payload, "notification_type") == "ToolPermission")
    return input_requested("permission", payload);
  // With the trigger "auto" it fires before every request to the model, whether or not anything is
  // compressed.
  if (name == "PreCompress" && text_at(payload, "trigger") != "auto")
    return {{"kind", "compacting"}};
  return {};
}

}  // namespace

Adapter gemini_adapter() {
  return {
      .name = "gemini",
      .title = "Gemini CLI",
      .program = "gemini",
      .translate = from_gemini,
      .context_output = translation::hook_specific_output,
      .files =
          [](const Path& user_home) {
            const Path moved = variable("GEMINI_CLI_HOME");
            const Path folder = (moved.empty() ? user_home : moved) / ".gemini";
            return HarnessFiles{folder, folder / "settings.json", folder / "settings.json"};
          },
      .hook_events = {"SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "BeforeTool",
                      "AfterTool", "Notification", "PreCompress"},
      .hook_timeout = 5000,
      // Gemini takes exit code 127 for a denial, so a deleted rollcall would block every tool.
      .hook_suffix = " || true",
      .hooks_are_off =
          [](const Json& settings) { return at(at(settings, "hooksConfig"), "enabled") == false; },
      .left_to_do =
          "Restart any Gemini CLI sessions that are open. It starts MCP servers only in folders "
          "that you trust.",
  };
}

}  // namespace rollcall
