#include "tools/rollcall/harness/adapter.h"

namespace rollcall {

Adapter codex_adapter() {
  return {
      .name = "codex",
      .title = "Codex",
      .program = "codex",
      .shares_process = true,
      .translate = translation::from_claude_style,
      .context_output = translation::hook_specific_output,
      .files =
          [](const Path& user_home) {
            const Path moved = variable("CODEX_HOME");
            const Path folder = moved.empty() ? user_home / ".codex" : moved;
            return HarnessFiles{folder, folder / "hooks.json", folder / "config.toml"};
          },
      .hook_events = {"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse",
                      "PermissionRequest", "Stop", "Interrupt", "SubagentStart", "SubagentStop",
                      "PreCompact", "PostCompact"},
      .hook_timeout = 3,  // The most that it allows at a session's end.
      .left_to_do =
          "Open Codex, run /hooks, and trust rollcall's hooks. Until then Codex skips them "
          "silently, and a conversation is on the "
          "roll only from its first rollcall tool call.",
  };
}

}  // namespace rollcall
