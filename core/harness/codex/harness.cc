#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/harness/claude/hooks.h"
#include "core/harness/codex/reader.h"
#include "core/harness/program.h"

namespace rollcall {
namespace {

// Other keys can hold instructions, commands to run, or tokens.
bool is_plain_override(std::string_view value) {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"model", "model_provider", "model_reasoning_effort", "model_reasoning_summary",
       "model_verbosity", "service_tier", "approval_policy", "sandbox_mode", "web_search",
       "sandbox_workspace_write.network_access"});
  return std::ranges::count(kKeys, value.substr(0, value.find('='))) > 0 &&
         value.find(' ') == std::string_view::npos;
}

// The thread that makes a title has a session of its own, and no transcript. The one that reviews a
// request for leave has its parent's session, and a transcript of its own.
bool may_be_codexs_own(const Json& payload) {
  if (text_at(payload, "permission_mode") != "bypassPermissions" || has(payload, "agent_id"))
    return false;
  const std::string& path = text_at(payload, "transcript_path");
  if (!path.empty()) return path.find(text_at(payload, "session_id")) == std::string::npos;
  return text_at(payload, "prompt").starts_with("Generate a concise, single-line task title");
}

// It fires the same hook whether or not a call failed.
std::optional<HookCall> read_codex_hook(const Json& payload) {
  std::optional<HookCall> call = read_claude_hook(payload);
  if (const auto* asked = call ? std::get_if<events::Prompt>(&call->event) : nullptr)
    call->event = hooks::prompt(without_editor_preamble(*asked->prompt)).event;
  auto* finished = call ? std::get_if<events::ToolFinished>(&call->event) : nullptr;
  if (finished && !has(at(payload, "tool_response"), "exit_code")) finished->ok.reset();
  if (call) call->may_be_internal = may_be_codexs_own(payload);
  return call;
}

// It serves many conversations through one bridge, and names the caller in each call.
void read_codex_meta(const Json& meta, CallOrigin& origin) {
  const Json& turn = at(meta, "x-codex-turn-metadata");
  if (const Json& workspaces = at(turn, "workspaces");
      workspaces.is_object() && !workspaces.empty())
    origin.workspace = workspaces.begin().key();
  const std::string& thread =
      has(meta, "threadId") ? text_at(meta, "threadId") : text_at(turn, "thread_id");
  const std::string& root =
      has(meta, "sessionId") ? text_at(meta, "sessionId") : text_at(turn, "session_id");
  if (thread.empty() && root.empty()) return;
  origin.harness = "codex";
  origin.session_id = root.empty() ? thread : root;
  if (thread != origin.session_id) origin.agent_id = thread;
}

std::optional<Obstacle> find_codex_obstacle(const SettingsView& around) {
  const std::filesystem::path required = "/etc/codex/requirements.toml";
  if (const auto file = around.switched_off_in({"/etc/codex/config.toml", around.files.servers,
                                                around.folder / ".codex/config.toml", required},
                                               {"features", "hooks"}, false))
    return Obstacle::switched_off(*file, "`hooks = false` under [features]");
  if (!around.has_managed_hooks &&
      around.switched_off_in({required}, {"allow_managed_hooks_only"}, true))
    return Obstacle::managed_only(required, "allow_managed_hooks_only");
  return std::nullopt;
}

// config.toml has a table for each, such as [hooks.state."/path/hooks.json:pre_tool_use:0:0"].
bool codex_trusts_hook(const SettingsView& around, const HookPlace& place) {
  const Json config = around.read(around.files.servers);
  const std::string event = enumerator_in_json(fmt::format("k{}", place.event));
  const std::filesystem::path& hooks = around.files.hooks;
  const auto is_trusted_as = [&](const std::filesystem::path& file) {
    const Json& state = at(
        at(at(config, "hooks"), "state"),
        fmt::format("{}:{}:{}:{}", file.string(), event, place.entry, place.handler.value_or(0)));
    return has(state, "trusted_hash") && at(state, "enabled") != false;
  };
  return std::ranges::any_of(std::array{hooks, around.resolve(hooks),
                                        around.resolve(hooks.parent_path()) / hooks.filename()},
                             is_trusted_as);
}

}  // namespace

Harness codex_harness() {
  using enum Setting::Takes;
  return {
      .name = "codex",
      .title = "Codex",
      .program = "codex",
      .resume_word = "resume",
      .flags = {{{"-m", "--model", "-p", "--profile", "-s", "--sandbox", "-a", "--ask-for-approval",
                  "--local-provider", "--enable", "--disable"},
                 kName},
                {{"-c", "--config"}, kOther, false, is_plain_override},
                {{"--add-dir"}, kPath},
                {{"--dangerously-bypass-approvals-and-sandbox", "--yolo", "--approve-for-me",
                  "--dangerously-bypass-hook-trust", "--full-auto", "--oss", "--search",
                  "--no-alt-screen", "--no-daemon", "--strict-config"}}},
      .variables = {{{"CODEX_HOME"}, kPath}},
      .bypasses = {"--dangerously-bypass-approvals-and-sandbox", "--yolo", "--approve-for-me",
                   "--dangerously-bypass-hook-trust", "--full-auto", "-a never",
                   "--ask-for-approval never", "approval_policy=never", "-s danger-full-access",
                   "--sandbox danger-full-access", "sandbox_mode=danger-full-access"},
      .is_one_shot = [](std::span<const std::string> words,
                        bool) { return has_flag(words, {"exec", "e", "review"}); },
      .has_clients = true,
      .folder_flags = {"-C", "--cd"},
      .birth_of = birth_of_thread,

      .shares_process = true,
      .has_hidden_threads = true,
      .tools = {{"shell", hooks::runs},
                {"shell_command", hooks::runs},
                {"exec_command", hooks::runs},
                {"local_shell", hooks::runs},
                {"apply_patch", hooks::applies_patch},
                {"web_search", hooks::searches},
                {"update_plan", hooks::plans}},
      .question_tool = "request_user_input",
      .read_hook = read_codex_hook,
      .context_output = claude_context_output,
      .read_meta = read_codex_meta,

      .mode_mark = R"("type":"turn_context")",
      .transcripts = codex_transcripts(),
      .files =
          [](const std::filesystem::path& user_home, Variables variable) {
            const std::filesystem::path moved = variable("CODEX_HOME");
            const auto folder = moved.empty() ? user_home / ".codex" : moved;
            return HarnessFiles{folder, folder / "hooks.json", folder / "config.toml"};
          },
      .managed = {"/etc/codex/requirements.toml", {}, "features", "hooks"},
      .hook_events = {"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse",
                      "PermissionRequest", "Stop", "Interrupt", "SubagentStart", "SubagentStop",
                      "PreCompact", "PostCompact"},
      .hook_timeout = 3,  // The most that it allows at a session's end.
      .find_obstacle = find_codex_obstacle,
      .trusts_hook = codex_trusts_hook,
      .left_to_do =
          "Open Codex, run /hooks, and trust rollcall's hooks if you have not. Until then Codex "
          "skips them silently.",
  };
}

}  // namespace rollcall
