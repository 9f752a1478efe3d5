#include "core/harness/gemini/transcript.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// No record names it. It is what Gemini CLI itself assumes of these models.
constexpr int64_t kGeminiWindow = 1'048'576;

void read_gemini_call(const Json& call, Observation& seen) {
  const Json& input = at(call, "args");
  if (text_at(call, "name") == "update_topic") seen.note_title(text_at(input, "title"), false);
  if (text_at(call, "status") == "cancelled" &&
      dump(at(call, "result")).find("User denied") != std::string::npos)
    seen.denied.push_back({.tool = text_at(call, "name"), .command = text_at(input, "command")});
}

}  // namespace

std::string_view without_hook_context(std::string_view prompt) {
  constexpr std::string_view kEnd = "</hook_context>";
  const size_t end = prompt.find(kEnd);
  return prompt.starts_with("<hook_context>") && end != std::string_view::npos
             ? trim(prompt.substr(end + kEnd.size()))
             : prompt;
}

bool went_well(std::string_view tool, std::string_view output) {
  if (tool != "run_shell_command") return true;
  const size_t code = output.rfind("\nExit Code: ");
  return (code == std::string::npos || output.substr(code).starts_with("\nExit Code: 0")) &&
         output.find("\nSignal: ") == std::string::npos &&
         output.find("Command was cancelled by user") == std::string::npos;
}

ObservedFiles gemini_observed_files(const Facts& facts) { return {facts.harness.transcript_path}; }

bool read_gemini_record(std::string_view line, Observation& seen) {
  const Json row = parse_stored(line);
  seen.note_title(text_at(at(row, "$set"), "summary"), false);
  // Esc fires no hook.
  const std::optional<Timestamp> time = read_time(text_at(row, "timestamp"));
  if (time && text_at(row, "type") == "info" && text_at(row, "content") == "Request cancelled.")
    seen.note_state(InstanceState::kIdle, *time, "interrupted");
  if (has(row, "model")) seen.model = text_at(row, "model");
  if (seen.model.starts_with("gemini-"))
    seen.note_context(integer_at(at(row, "tokens"), "input").value_or(0), kGeminiWindow);
  for (const Json& call : list_at(row, "toolCalls")) read_gemini_call(call, seen);
  return row.is_object();
}

}  // namespace rollcall
