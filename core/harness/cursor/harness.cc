#include "core/harness/program.h"

namespace rollcall {
namespace {

std::optional<HookCall> from_cursor_subagent(HookCall call, const Json& payload) {
  call.agent_id = text_at(payload, "subagent_id");
  call.agent_type = text_at(payload, "subagent_type");
  if (call.agent_id.empty() && call.kind == HookCall::Kind::kEnd) call.agent_id = kUnnamedAgent;
  return call.agent_id.empty() ? std::nullopt : std::optional(std::move(call));
}

// A command that fails is a success too. Its code is in its output, which is JSON in a text.
bool cursor_tool_succeeded(const Json& payload) {
  const Json& given = at(payload, "tool_output");
  const Json output = given.is_string() ? parse_stored(text_at(payload, "tool_output")) : given;
  return integer_at(output, "exitCode").value_or(0) == 0;
}

std::optional<HookCall> from_cursor(const Json& payload) {
  using namespace hooks;
  const std::string& name = text_at(payload, "hook_event_name");
  if (name == "sessionStart") return taking_messages(start({}));
  if (name == "sessionEnd") return end(text_at(payload, "reason"));
  if (name == "beforeSubmitPrompt") return prompt(text_at(payload, "prompt"));
  if (name == "preToolUse") return tool_started(payload);
  if (name == "postToolUse") return tool_finished(payload, cursor_tool_succeeded(payload));
  if (name == "postToolUseFailure") return tool_finished(payload, false);
  if (name == "preCompact") return HookCall{HookCall::Kind::kCompacting};
  if (name == "subagentStart")
    return from_cursor_subagent(HookCall{HookCall::Kind::kJoin}, payload);
  if (name == "subagentStop") return from_cursor_subagent(end("finished"), payload);
  if (name != "stop") return std::nullopt;
  const std::string& status = text_at(payload, "status");
  return turn_ended(status == "aborted" ? "interrupted"
                    : status == "error" ? "failed"
                                        : "completed");
}

std::optional<HookCall> read_cursor_hook(const Json& payload) {
  HarnessFacts conversation = hooks::conversation_in(payload);
  if (has(payload, "conversation_id"))
    conversation.session_id = text_at(payload, "conversation_id");
  if (has(payload, "parent_conversation_id") &&
      text_at(payload, "hook_event_name").starts_with("subagent"))
    conversation.session_id = text_at(payload, "parent_conversation_id");
  const Json::array_t& roots = list_at(payload, "workspace_roots");
  if (conversation.cwd.empty() && !roots.empty() && roots[0].is_string())
    conversation.cwd = roots[0].get<std::string>();
  return hooks::in_conversation(from_cursor(payload), std::move(conversation));
}

}  // namespace

Harness cursor_harness() {
  return {
      .name = "cursor",
      .title = "Cursor",
      .program = "cursor-agent",
      .resume_word = "--resume",
      .flags = {{{"--model"}, Setting::Takes::kName}},
      .is_one_shot = [](std::span<const std::string> words,
                        bool) { return has_flag(words, {"-p", "--print"}); },

      .shares_process = true,
      .hides_parents = true,
      .tools = {{"Shell", hooks::runs}, {"StrReplace", hooks::edits}, {"Delete", hooks::deletes}},
      .read_hook = read_cursor_hook,
      .context_output = [](const Json&,
                           const std::string& text) { return Json{{"additional_context", text}}; },

      .files =
          [](const std::filesystem::path& user_home, Variables) {
            const auto folder = user_home / ".cursor";
            return HarnessFiles{folder, folder / "hooks.json", folder / "mcp.json"};
          },
      .managed = {"/etc/cursor/hooks.json"},
      .hook_events = {"sessionStart", "sessionEnd", "beforeSubmitPrompt", "preToolUse",
                      "postToolUse", "postToolUseFailure", "subagentStart", "subagentStop",
                      "preCompact", "stop"},
      .flat_hooks = true,
      .left_to_do = "Restart Cursor, and enable the rollcall server in its MCP settings.",
  };
}

}  // namespace rollcall
