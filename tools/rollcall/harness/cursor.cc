#include "core/events/line.h"
#include "tools/rollcall/harness/adapter.h"

namespace rollcall {
namespace {

Json from_cursor_subagent(Json report, const Json& payload) {
  if (text_at(payload, "subagent_id").empty()) return {};
  report["agent_id"] = text_at(payload, "subagent_id");
  put(report, "agent_type", text_at(payload, "subagent_type"));
  return report;
}

Json from_cursor(const Json& payload) {
  using namespace translation;
  const std::string& name = text_at(payload, "hook_event_name");
  if (name == "sessionStart") return taking_messages(start({}));
  if (name == "sessionEnd") return end(text_at(payload, "reason"));
  if (name == "beforeSubmitPrompt") return prompt(text_at(payload, "prompt"));
  if (name == "preToolUse") return event(events::kToolStarted, tool_data(payload));
  if (name == "postToolUse") return tool_finished(payload, true);
  if (name == "postToolUseFailure") return tool_finished(payload, false);
  if (name == "preCompact") return {{"kind", "compacting"}};
  if (name == "subagentStart") return from_cursor_subagent({{"kind", "join"}}, payload);
  if (name == "subagentStop") return from_cursor_subagent(end("finished"), payload);
  if (name != "stop") return {};
  const std::string& status = text_at(payload, "status");
  return turn_ended(status == "aborted" ? "interrupted"
                    : status == "error" ? "failed"
                                        : "completed");
}

}  // namespace

Adapter cursor_adapter() {
  return {
      .name = "cursor",
      .title = "Cursor",
      .program = "cursor-agent",
      .shares_process = true,
      .translate = from_cursor,
      .context_output = [](const Json&,
                           const std::string& text) { return Json{{"additional_context", text}}; },
      .files =
          [](const Path& user_home) {
            const Path folder = user_home / ".cursor";
            return HarnessFiles{folder, folder / "hooks.json", folder / "mcp.json"};
          },
      .hook_events = {"sessionStart", "sessionEnd", "beforeSubmitPrompt", "preToolUse",
                      "postToolUse", "postToolUseFailure", "subagentStart", "subagentStop",
                      "preCompact", "stop"},
      .flat_hooks = true,
      .left_to_do = "Restart Cursor, and enable the rollcall server in its MCP settings.",
  };
}

}  // namespace rollcall
