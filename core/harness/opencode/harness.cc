// It has no hooks, so the scripts in plugins/ run inside it and send what Claude Code's would.
#include "core/harness/claude/hooks.h"
#include "core/harness/opencode/reader.h"
#include "core/harness/program.h"

namespace rollcall {
namespace {

std::optional<InstanceState> opencode_state_in(const Json& payload) {
  return enum_named<InstanceState>(text_at(payload, "state"));
}

HookCall read_opencode_news(const Json& payload, std::optional<InstanceState> state) {
  Observation seen;
  seen.note_context(integer_at(payload, "context_tokens").value_or(0),
                    integer_at(payload, "context_window").value_or(0));
  return {.kind = HookCall::Kind::kHeartbeat,
          .state = state,
          .agent_id = text_at(payload, "agent_id"),
          .title = text_at(payload, "session_title"),
          .context_percent = seen.context_percent,
          .conversation = hooks::conversation_in(payload)};
}

// It does not say who answered: with --auto, that is the terminal itself.
HookCall read_opencode_grant(const Json& payload) {
  HookCall call = read_opencode_news(payload, InstanceState::kWorking);
  if (!has(payload, "tool_use_id")) return call;
  call.decided = {.allowed = true, .always = text_at(payload, "reply") == "always"};
  call.decided->call.call_id = text_at(payload, "tool_use_id");
  return call;
}

// The plugin has three events of its own.
std::optional<HookCall> read_opencode_event(const Json& payload) {
  const std::string& name = text_at(payload, "hook_event_name");
  if (name == "PermissionGranted") return read_opencode_grant(payload);
  if (name == "SessionNews") return read_opencode_news(payload, opencode_state_in(payload));
  if (name == "UserPromptSubmit") {
    Json typed = payload;
    typed["prompt"] = typed_into_opencode(text_at(payload, "prompt"));
    return read_claude_hook(typed);
  }
  if (name != "SessionShown") return read_claude_hook(payload);
  // A terminal has reopened it. That cannot reach the model, so the brief stays owed.
  HookCall call = hooks::start("resume");
  call.state = opencode_state_in(payload);
  return hooks::in_conversation(std::move(call), hooks::conversation_in(payload));
}

std::optional<HookCall> read_opencode_hook(const Json& payload) {
  std::optional<HookCall> call = read_opencode_event(payload);
  const std::optional<int64_t> pid = integer_at(payload, "client_pid");
  if (call && pid && *pid >= 0 && *pid <= INT32_MAX) call->client_pid = pid;
  return call;
}

// Version 2 names the caller. For a sub-agent, that is the sub-agent's own session.
void read_opencode_meta(const Json& meta, CallOrigin& origin) {
  const std::string& session_id = text_at(meta, "ai.opencode/sessionID");
  if (session_id.empty()) return;
  origin.harness = "opencode";
  origin.session_id = session_id;
}

std::vector<PluginFile> opencode_plugin() {
  return {
      {
          "rollcall/hook.js",
#include "harness/opencode/plugins/rollcall/hook.js.inc"
      },
      {
          "rollcall/session.js",
#include "harness/opencode/plugins/rollcall/session.js.inc"
      },
      {
          "rollcall/clients.js",
#include "harness/opencode/plugins/rollcall/clients.js.inc"
      },
      {
          "rollcall/server.js",
#include "harness/opencode/plugins/rollcall/server.js.inc"
      },
      {
          "rollcall/tui.js",
#include "harness/opencode/plugins/rollcall/tui.js.inc"
      },
      {
          "rollcall.js",
#include "harness/opencode/plugins/rollcall.js.inc"
      },
  };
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
      // Version 2's terminal refuses the flags of its subcommands. A conversation keeps its model.
      .flags = {{.names = {"-m", "--model", "--agent"},
                 .takes = kName,
                 .not_after = {"run", "mini"}},
                {{"--auto", "--mini", "--standalone"}}},
      .variables = {{{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "OPENCODE_CONFIG",
                      "OPENCODE_CONFIG_DIR", "OPENCODE_DB"},
                     kPath}},
      .bypasses = {"--auto"},
      // It says "exit" at a hang-up too.
      .quit_reasons = {"clear", "deleted"},
      .is_one_shot =
          [](std::span<const std::string> words, bool) {
            return std::ranges::count(words, "run") > 0 &&
                   !has_flag(words, {"-i", "--interactive", "--prompt"});
          },
      .works_off_screen = true,
      .server_word = "serve",

      .tools = {{"bash", hooks::runs},
                {"shell", hooks::runs},
                {"read", hooks::reads},
                {"write", hooks::writes},
                {"edit", hooks::edits},
                {"patch", hooks::applies_patch},
                {"webfetch", hooks::fetches},
                {"websearch", hooks::searches},
                {"todowrite", hooks::plans}},
      .question_tool = "question",
      .server_separator = '_',
      .read_hook = read_opencode_hook,
      .context_output = claude_context_output,
      .read_meta = read_opencode_meta,
      .marker_variable = "OPENCODE",

      .transcripts = opencode_transcripts(),
      .files = opencode_files,
      .managed = {"/etc/opencode/plugins/rollcall.js", "/etc/opencode/opencode.json"},
      .plugin = opencode_plugin(),
      .servers_key = "mcp",
      .server_type = "local",
      .server_is_one_list = true,
      .left_to_do = "Restart any sessions of OpenCode 1 that are open.",
  };
}

}  // namespace rollcall
