#include "core/base/text.h"
#include "core/events/line.h"
#include "tools/rollcall/harness/adapter.h"

namespace rollcall {
namespace translation {
namespace {

Json from_notification(const Json& payload) {
  const std::string& type = text_at(payload, "notification_type");
  if (type == "permission_prompt") return input_requested("permission", payload);
  if (type == "elicitation_dialog" || type == "agent_needs_input")
    return input_requested("question", payload);
  // The only sign that a turn is over when the user has interrupted it.
  if (type == "idle_prompt") return {{"kind", "heartbeat"}, {"state", "idle"}};
  return {};
}

Json from_event(const std::string& name, const Json& payload) {
  if (name == "SessionStart") return taking_messages(start(text_at(payload, "source")));
  if (name == "SessionEnd") return end(text_at(payload, "reason"));
  if (name == "UserPromptSubmit") return taking_messages(prompt(text_at(payload, "prompt")));
  if (name == "PreToolUse") return event(events::kToolStarted, tool_data(payload));
  if (name == "PostToolUse") {
    return taking_messages(tool_finished(
        payload, integer_at(at(payload, "tool_response"), "exit_code").value_or(0) == 0));
  }
  if (name == "PostToolUseFailure" || name == "PermissionDenied")
    return tool_finished(payload, false);
  if (name == "PermissionRequest") return input_requested("permission", payload);
  if (name == "Elicitation") return input_requested("question", payload);
  if (name == "Notification") return from_notification(payload);
  if (name == "Stop") return turn_ended("completed");
  if (name == "StopFailure") return turn_ended("failed");
  if (name == "Interrupt") return turn_ended("interrupted");
  if (name == "PreCompact") return {{"kind", "compacting"}};
  if (name == "PostCompact")
    return event(events::kCompacted, {{"trigger", shorten(text_at(payload, "trigger"), 64)}});
  if (text_at(payload, "agent_id").empty()) return {};
  if (name == "SubagentStart") return {{"kind", "join"}};
  if (name == "SubagentStop") return end("finished");
  return {};
}

}  // namespace

Json from_claude_style(const Json& payload) {
  Json report = from_event(text_at(payload, "hook_event_name"), payload);
  if (report.is_null() || text_at(payload, "agent_id").empty()) return report;
  report["agent_id"] = text_at(payload, "agent_id");
  put(report, "agent_type", text_at(payload, "agent_type"));
  return report;
}

}  // namespace translation

Adapter claude_adapter() {
  return {
      .name = "claude",
      .title = "Claude Code",
      .program = "claude",
      // Cursor runs Claude Code's hooks as well as its own.
      .translate =
          [](const Json& payload) {
            return has(payload, "cursor_version") ? Json()
                                                  : translation::from_claude_style(payload);
          },
      .context_output = translation::hook_specific_output,
      .files =
          [](const Path& user_home) {
            const Path moved = variable("CLAUDE_CONFIG_DIR");
            const Path folder = moved.empty() ? user_home / ".claude" : moved;
            return HarnessFiles{folder, folder / "settings.json",
                                (moved.empty() ? user_home : moved) / ".claude.json"};
          },
      .hook_events = {"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse",
                      "PostToolUseFailure", "PermissionRequest", "PermissionDenied", "Notification",
                      "Stop", "StopFailure", "SubagentStart", "SubagentStop", "PreCompact",
                      "PostCompact"},
      .has_status_line = true,
      .hooks_are_off = [](const Json& settings) { return flag_at(settings, "disableAllHooks"); },
      .left_to_do = "Restart any Claude Code sessions that are open.",
  };
}

}  // namespace rollcall
