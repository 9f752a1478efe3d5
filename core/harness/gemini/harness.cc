#include <algorithm>

#include "core/base/text.h"
#include "core/harness/claude/hooks.h"
#include "core/harness/gemini/reader.h"
#include "core/harness/program.h"

namespace rollcall {
namespace {

// Such as "run_shell_command(git status),write_file".
bool is_list_of_rules(std::string_view value) {
  const std::string_view names = value.substr(0, value.find('('));
  return !names.empty() && names.find(' ') == std::string_view::npos &&
         (names.size() == value.size() || value.rfind(')') != std::string_view::npos);
}

// With no terminal it reads one prompt from its input, unless an editor drives it.
bool is_headless(std::span<const std::string> words, bool has_terminal) {
  const auto is_gemini = [](const std::string& word) {
    return word == "gemini" || word.ends_with("/gemini") || word.ends_with("/gemini.js");
  };
  return has_flag(words, {"-p", "--prompt"}) ||
         (!has_terminal &&
          std::ranges::any_of(words.first(std::min<size_t>(words.size(), 4)), is_gemini) &&
          !has_flag(words, {"--acp", "--experimental-acp"}));
}

// It opens each transcript with messages of its own, and will not resume one that has no other.
bool holds_a_prompt(std::string_view transcript) {
  if (transcript.find(R"("sessionId":")") == std::string_view::npos) return true;
  while (!transcript.empty()) {
    const Json row = parse_stored(take_line(transcript));
    if (text_at(row, "type") == "gemini") return true;
    if (text_at(row, "type") != "user") continue;
    for (const Json& part : list_at(row, "content")) {
      const std::string& text = text_at(part, "text");
      if (!text.starts_with("<session_context>") && !text.ends_with("</hook_context>")) return true;
    }
  }
  return false;
}

bool gemini_tool_succeeded(const Json& payload) {
  const Json& response = at(payload, "tool_response");
  return !has(response, "error") &&
         went_well(text_at(payload, "tool_name"), text_at(response, "llmContent"));
}

HookCall from_gemini_call(const Json& payload) {
  if (!has(payload, "mcp_context")) return hooks::tool_started(payload);
  Json named = payload;
  named["mcp_server"] = {{"name", text_at(at(payload, "mcp_context"), "server_name")}};
  return hooks::tool_started(named);
}

// The same hook ends a turn whose request failed.
HookCall from_gemini_answer(const std::string& text) {
  return text == "[no response text]" ? hooks::turn_ended({})
                                      : hooks::turn_ended("completed", text);
}

// At a usage limit it asks whether to stop, in a box that takes the place of its prompt.
std::string gemini_failure_on_screen(std::string_view screen) {
  constexpr std::string_view kSide = "│";
  const size_t top = screen.rfind("╭");
  if (top == std::string_view::npos) return {};
  std::string_view box = screen.substr(top);
  const auto shows = [&](std::string_view words) {
    return box.find(words) != std::string_view::npos;
  };
  const bool is_about_a_limit = shows("Usage limit reached") || shows(". Keep trying");
  if (!is_about_a_limit || !shows(". Stop") || shows("esc to cancel")) return {};
  while (!box.empty()) {
    std::string_view line = trim(take_line(box));
    if (line.size() < 2 * kSide.size() || !line.starts_with(kSide) || !line.ends_with(kSide))
      continue;
    line = trim(line.substr(kSide.size(), line.size() - 2 * kSide.size()));
    if (!line.empty()) return std::string(line);
  }
  return {};
}

std::optional<HookCall> from_gemini(const Json& payload) {
  using namespace hooks;
  const std::string& name = text_at(payload, "hook_event_name");
  if (name == "SessionStart") {
    // In a terminal it drops what this hook says to a conversation that is resumed.
    const std::string& source = text_at(payload, "source");
    return source == "resume" ? start(source) : taking_messages(start(source));
  }
  if (name == "SessionEnd") return end(text_at(payload, "reason"));
  if (name == "BeforeAgent")
    return taking_messages(prompt(typed_into_gemini(text_at(payload, "prompt"))));
  if (name == "AfterAgent") return from_gemini_answer(text_at(payload, "prompt_response"));
  if (name == "BeforeTool") return from_gemini_call(payload);
  if (name == "AfterTool")
    return taking_messages(tool_finished(payload, gemini_tool_succeeded(payload)));
  if (name == "Notification" && text_at(payload, "notification_type") == "ToolPermission")
    return HookCall{.event = events::InputRequested{
                        "permission", {}, text_at(at(payload, "details"), "command")}};
  // With the trigger "auto" it fires before every request to the model, whether or not anything is
  // compressed.
  if (name == "PreCompress" && text_at(payload, "trigger") != "auto")
    return HookCall{HookCall::Kind::kCompacting};
  return std::nullopt;
}

// Of the rules that cover the folder, the longest decides.
bool gemini_trusts_folder(const SettingsView& around, const Json& settings) {
  const std::string forced = around.variable("GEMINI_CLI_TRUST_WORKSPACE");
  if (forced == "true" || forced == "false") return forced == "true";
  if (at(at(at(settings, "security"), "folderTrust"), "enabled") == false) return true;
  const std::filesystem::path moved = around.variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
  const Json rules =
      around.read(moved.empty() ? around.files.folder / "trustedFolders.json" : moved);
  std::string longest;
  for (const auto& [rule, level] : rules.items()) {
    const std::filesystem::path named = rule;
    const std::filesystem::path top =
        around.resolve(level == "TRUST_PARENT" ? named.parent_path() : named);
    if ((around.folder / "").string().starts_with((top / "").string()) &&
        rule.size() > longest.size())
      longest = rule;
  }
  return text_at(rules, longest).starts_with("TRUST_");
}

std::optional<Obstacle> find_gemini_obstacle(const SettingsView& around) {
  const std::filesystem::path moved = around.variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
  const std::filesystem::path system = moved.empty() ? "/etc/gemini-cli/settings.json" : moved;
  const std::vector layers = {system.parent_path() / "system-defaults.json", around.files.hooks,
                              around.folder / ".gemini/settings.json", system};
  if (const auto file = around.switched_off_in(layers, {"hooksConfig", "enabled"}, false))
    return Obstacle::switched_off(*file, "hooksConfig.enabled");
  for (const std::filesystem::path& file : layers) {
    for (const std::string& hook : texts_at(at(around.read(file), "hooksConfig"), "disabled")) {
      if (hook.find(" hook --harness gemini ") == std::string::npos) continue;
      if (around.has_managed_hooks && hook.find(" --managed") == std::string::npos) continue;
      return Obstacle{fmt::format("{} switches rollcall's hook off, so no prompt or command is "
                                  "recorded",
                                  file.string()),
                      "Take it out of hooksConfig.disabled there."};
    }
  }
  if (gemini_trusts_folder(around, around.read(around.files.hooks))) return std::nullopt;
  return Obstacle{
      fmt::format("Gemini CLI does not trust {}, so it runs no hooks there",
                  around.folder.string()),
      "To record its agents there, trust the folder when it asks, or with /permissions trust.",
      true};
}

}  // namespace

Harness gemini_harness() {
  using enum Setting::Takes;
  return {
      .name = "gemini",
      .title = "Gemini CLI",
      .program = "gemini",
      .resume_word = "--resume",
      .prompt_flag = "--prompt-interactive",
      .flags = {{{"-m", "--model", "--approval-mode", "-e", "--extensions",
                  "--allowed-mcp-server-names"},
                 kName},
                {{"--allowed-tools"}, kOther, false, is_list_of_rules},
                {{"--include-directories", "--policy", "--admin-policy"}, kPaths},
                {{"-y", "--yolo", "-s", "--sandbox", "--skip-trust", "--screen-reader"}}},
      .variables = {{{"GEMINI_CLI_HOME"}, kPath}, {{"GEMINI_MODEL"}, kName}},
      .bypasses = {"-y", "--yolo", "--approval-mode yolo", "--skip-trust"},
      .quit_reasons = {"prompt_input_exit", "logout", "clear"},
      .is_one_shot = is_headless,
      .holds_conversation = holds_a_prompt,

      .tools = {{"run_shell_command", hooks::runs},
                {"read_file", hooks::reads},
                {"write_file", hooks::writes},
                {"replace", hooks::edits},
                {"web_fetch", hooks::fetches},
                {"google_web_search", hooks::searches},
                {"write_todos", hooks::plans}},
      .question_tool = "ask_user",
      .read_hook =
          [](const Json& payload) {
            return hooks::in_conversation(from_gemini(payload), hooks::conversation_in(payload));
          },
      .context_output = claude_context_output,
      .marker_variable = "GEMINI_CLI",

      .hooks_join_texts = true,
      .transcripts = gemini_transcripts(),
      .failure_on_screen = gemini_failure_on_screen,
      .files =
          [](const std::filesystem::path& user_home, Variables variable) {
            const std::filesystem::path moved = variable("GEMINI_CLI_HOME");
            const auto folder = (moved.empty() ? user_home : moved) / ".gemini";
            return HarnessFiles{folder, folder / "settings.json", folder / "settings.json"};
          },
      .managed = {"/etc/gemini-cli/settings.json", {}, "hooksConfig", "enabled"},
      .hook_events = {"SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "BeforeTool",
                      "AfterTool", "Notification", "PreCompress"},
      .hook_timeout = 5000,
      .find_obstacle = find_gemini_obstacle,
      .left_to_do =
          "Restart any Gemini CLI sessions that are open. It runs hooks and MCP servers only in "
          "folders that you trust.",
  };
}

}  // namespace rollcall
