// It has no hooks, so plugin.js runs inside it and sends what Claude Code's would.
#include "core/harness/claude/hooks.h"
#include "core/harness/opencode/reader.h"
#include "core/harness/program.h"

namespace rollcall {
namespace {

// The plugin has two events of its own.
std::optional<HookCall> read_opencode_hook(const Json& payload) {
  const std::string& name = text_at(payload, "hook_event_name");
  if (name != "PermissionGranted" && name != "SessionNews") return read_claude_hook(payload);
  Observation seen;
  seen.note_context(integer_at(payload, "context_tokens").value_or(0),
                    integer_at(payload, "context_window").value_or(0));
  HookCall call{.kind = HookCall::Kind::kHeartbeat,
                .agent_id = text_at(payload, "agent_id"),
                .title = text_at(payload, "session_title"),
                .context_percent = seen.context_percent,
                .conversation = hooks::conversation_in(payload)};
  if (name == "PermissionGranted") call.state = InstanceState::kWorking;
  return call;
}

HarnessFiles opencode_files(const std::filesystem::path& user_home, Variables variable) {
  const auto own_in = [&](const char* name, const char* otherwise) {
    const std::filesystem::path moved = variable(name);
    return (moved.empty() ? user_home / otherwise : moved) / "opencode";
  };
  const auto folder = own_in("XDG_CONFIG_HOME", ".config");
  return {folder, folder / "plugins/rollcall.js", folder / "opencode.json",
          own_in("XDG_DATA_HOME", ".local/share")};
}

}  // namespace

Harness opencode_harness() {
  using enum Setting::Takes;
  return {
      .name = "opencode",
      .title = "OpenCode",
      .program = "opencode",
      .resume_word = "--session",
      .prompt_flag = "--prompt",
      .flags = {{{"-m", "--model", "--agent"}, kName}, {{"--auto", "--mini"}}},
      .variables = {{{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"},
                     kPath}},
      .bypasses = {"--auto"},
      // It says "exit" at a hang-up too.
      .quit_reasons = {"clear", "deleted"},
      .is_one_shot =
          [](std::span<const std::string> words, bool) {
            return std::ranges::count(words, "run") > 0 &&
                   !has_flag(words, {"-i", "--interactive", "--prompt"});
          },

      .tools = {{"bash", hooks::runs},
                {"read", hooks::reads},
                {"write", hooks::writes},
                {"edit", hooks::edits},
                {"patch", hooks::applies_patch},
                {"todowrite", hooks::plans}},
      .question_tool = "question",
      .read_hook = read_opencode_hook,
      .context_output = claude_context_output,
      .marker_variable = "OPENCODE",

      .transcripts = opencode_transcripts(),
      .files = opencode_files,
      .plugin =
#include "harness/opencode/plugin.js.inc"
          ,
      .servers_key = "mcp",
      .server_type = "local",
      .server_is_one_list = true,
      .left_to_do = "Restart any OpenCode sessions that are open.",
  };
}

}  // namespace rollcall
