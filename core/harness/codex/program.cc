#include "core/harness/program.h"

#include <algorithm>
#include <array>
#include <charconv>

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

// Its ids are version 7 UUIDs, which begin with the time in milliseconds.
std::optional<Timestamp> birth_of_thread(std::string_view id) {
  if (id.size() != 36 || id[14] != '7') return std::nullopt;
  const std::string digits = fmt::format("{}{}", id.substr(0, 8), id.substr(9, 4));
  int64_t milliseconds = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), milliseconds, 16);
  return Timestamp(Duration(milliseconds));
}

}  // namespace

Program codex_program() {
  using enum Setting::Takes;
  return {
      .harness = "codex",
      .name = "codex",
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
  };
}

}  // namespace rollcall
