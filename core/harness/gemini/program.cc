#include "core/harness/program.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/json/json.h"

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

}  // namespace

Program gemini_program() {
  using enum Setting::Takes;
  return {
      .harness = "gemini",
      .name = "gemini",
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
  };
}

}  // namespace rollcall
