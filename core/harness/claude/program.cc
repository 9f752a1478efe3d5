#include "core/harness/program.h"

namespace rollcall {
namespace {

// Such as "Edit,Bash(git commit *) mcp__db". A prompt that follows the flag is taken for one of
// its values, and must not pass.
bool is_list_of_tools(std::string_view value) {
  int depth = 0;
  for (size_t i = 0; i < value.size(); ++i) {
    const auto c = static_cast<unsigned char>(value[i]);
    if (c == '(' || c == ')') depth += c == '(' ? 1 : -1;
    if (depth > 0 || c == ')' || c == ' ' || c == ',') continue;
    const bool starts_name = i == 0 || value[i - 1] == ' ' || value[i - 1] == ',';
    const std::string_view rest = value.substr(i);
    if (starts_name ? !std::isupper(c) && !rest.starts_with("mcp__") && rest != "default"
                    : !std::isalnum(c) && c != '_' && c != '-' && c != '*') {
      return false;
    }
  }
  return depth == 0;
}

}  // namespace

Program claude_program() {
  using enum Setting::Takes;
  return {
      .harness = "claude",
      .name = "claude",
      .resume_word = "--resume",
      .flags = {{{"--model", "--fallback-model", "--effort", "--agent", "--permission-mode",
                  "--setting-sources", "--autocompact"},
                 kName},
                {{"--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools",
                  "--tools"},
                 kOther,
                 true,
                 is_list_of_tools},
                {{"--add-dir", "--mcp-config"}, kPath, true},
                {{"--settings", "--plugin-dir", "--system-prompt-file",
                  "--append-system-prompt-file"},
                 kPath},
                {{"--dangerously-skip-permissions", "--allow-dangerously-skip-permissions",
                  "--restricted", "--strict-mcp-config", "--disable-slash-commands", "--chrome",
                  "--no-chrome", "--ide", "--verbose", "--ax-screen-reader"}}},
      .variables = {{{"CLAUDE_CONFIG_DIR"}, kPath}, {{"ANTHROPIC_MODEL"}, kName}},
      .bypasses = {"--dangerously-skip-permissions", "--allow-dangerously-skip-permissions",
                   "--permission-mode bypassPermissions"},
      .quit_reasons = {"prompt_input_exit", "logout", "clear", "resume"},
      .is_one_shot = [](std::span<const std::string> words,
                        bool) { return has_flag(words, {"-p", "--print"}); },
      // It makes the file before it writes the first message.
      .holds_conversation =
          [](std::string_view transcript) {
            return transcript.find(R"("sessionId")") == std::string_view::npos ||
                   transcript.find(R"("type":"user")") != std::string_view::npos;
          },
  };
}

}  // namespace rollcall
