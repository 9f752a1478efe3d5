#include "core/harness/claude/hooks.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

std::optional<HookCall> from_claude_notification(const Json& payload) {
  const std::string& type = text_at(payload, "notification_type");
  if (type == "permission_prompt") return hooks::input_requested("permission", payload);
  if (type == "elicitation_dialog" || type == "agent_needs_input")
    return hooks::input_requested("question", payload);
  // The only hook after a turn that the user has interrupted.
  if (type == "idle_prompt")
    return HookCall{.kind = HookCall::Kind::kHeartbeat, .state = InstanceState::kIdle};
  return std::nullopt;
}

HookCall from_claude_result(const Json& payload) {
  const Json& response = at(payload, "tool_response");
  HookCall call = hooks::tool_finished(payload, integer_at(response, "exit_code").value_or(0) == 0);
  // A task gets its id only once it has been made.
  for (events::Step& step : std::get<events::ToolFinished>(call.event).plan) {
    if (has(response, "task")) step.id = text_at(at(response, "task"), "id");
  }
  return call;
}

HookCall from_claude_denial(const Json& payload) {
  HookCall call = hooks::tool_finished(payload, false);
  std::get<events::ToolFinished>(call.event).denied = true;
  return call;
}

// Claude Code's `error` is a code, such as rate_limit, and its last message is what it showed.
// Those who borrow its payloads give an object, whose message may be the API's own error.
std::string failure_in(const Json& payload) {
  if (!at(payload, "error").is_string()) {
    const std::string& message = text_at(at(payload, "error"), "message");
    const Json from_api = parse_stored(message);
    return has(from_api, "message") ? text_at(from_api, "message") : message;
  }
  for (const char* key : {"last_assistant_message", "error_details"}) {
    if (!trim(text_at(payload, key)).empty()) return text_at(payload, key);
  }
  return text_at(payload, "error");
}

std::optional<HookCall> from_claude(const Json& payload) {
  using namespace hooks;
  const std::string& name = text_at(payload, "hook_event_name");
  if (name == "SessionStart") return taking_messages(start(text_at(payload, "source")));
  if (name == "SessionEnd") return end(text_at(payload, "reason"));
  if (name == "UserPromptSubmit")
    return taking_messages(prompt(without_editor_tags(text_at(payload, "prompt"))));
  if (name == "PreToolUse") return tool_started(payload);
  if (name == "PostToolUse") return taking_messages(from_claude_result(payload));
  if (name == "PostToolUseFailure") return tool_finished(payload, false);
  if (name == "PermissionDenied") return from_claude_denial(payload);
  if (name == "PermissionRequest") return input_requested("permission", payload);
  if (name == "Elicitation") return input_requested("question", payload);
  if (name == "Notification") return from_claude_notification(payload);
  if (name == "Stop") return turn_ended("completed", text_at(payload, "last_assistant_message"));
  if (name == "StopFailure") return turn_failed(failure_in(payload));
  if (name == "Interrupt") return turn_ended("interrupted");
  if (name == "PreCompact") return HookCall{HookCall::Kind::kCompacting};
  if (name == "PostCompact")
    return HookCall{.event = events::Compacted{shorten(text_at(payload, "trigger"), 64)}};
  if (text_at(payload, "agent_id").empty()) return std::nullopt;
  if (name == "SubagentStart") return HookCall{HookCall::Kind::kJoin};
  if (name == "SubagentStop") return end("finished");
  return std::nullopt;
}

}  // namespace

std::string_view without_editor_tags(std::string_view prompt) {
  while (prompt.starts_with("<ide_") || prompt.starts_with("<system-reminder>")) {
    const std::string closing = fmt::format("</{}>", prompt.substr(1, prompt.find('>') - 1));
    const size_t end = prompt.find(closing);
    if (end == std::string_view::npos) return {};  // It was cut before what was typed.
    prompt = trim(prompt.substr(end + closing.size()));
  }
  return prompt;
}

std::optional<HookCall> read_claude_hook(const Json& payload) {
  std::optional<HookCall> call = from_claude(payload);
  if (call) call->model = text_at(payload, "model");
  if (call && !text_at(payload, "agent_id").empty()) {
    call->agent_id = text_at(payload, "agent_id");
    call->agent_type = text_at(payload, "agent_type");
  }
  return hooks::in_conversation(std::move(call), hooks::conversation_in(payload));
}

Json claude_context_output(const Json& payload, const std::string& text) {
  return {{"hookSpecificOutput",
           {{"hookEventName", at(payload, "hook_event_name")}, {"additionalContext", text}}}};
}

}  // namespace rollcall
