#include "core/harness/codex/transcript.h"

#include <charconv>

#include "core/base/text.h"

namespace rollcall {

std::optional<Timestamp> birth_of_thread(std::string_view id) {
  if (id.size() != 36 || id[14] != '7') return std::nullopt;
  const std::string digits = fmt::format("{}{}", id.substr(0, 8), id.substr(9, 4));
  int64_t milliseconds = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), milliseconds, 16);
  return Timestamp(Duration(milliseconds));
}

// A transcript is ACCOUNT/sessions/YEAR/MONTH/DAY/rollout-TIME-THREAD.jsonl.
ObservedFiles codex_observed_files(const Facts& facts) {
  const std::filesystem::path own = facts.harness.transcript_path;
  if (!facts.agent_id.empty()) return {own.stem().string().ends_with(facts.agent_id) ? own : ""};
  return {own, (own / "../../../../../session_index.jsonl").lexically_normal()};
}

bool read_codex_record(std::string_view line, Observation& seen) {
  const Json row = parse_stored(line);
  if (text_at(row, "type") != "event_msg") return has(row, "type");
  const Json& event = at(row, "payload");
  const std::string& type = text_at(event, "type");
  const Timestamp time = read_time(text_at(row, "timestamp")).value_or(Timestamp());
  if (type == "turn_aborted") seen.note_state(InstanceState::kIdle, time, "interrupted");
  // An error of the API fires no hook.
  if (type == "task_complete" && has(event, "error"))
    seen.note_state(InstanceState::kIdle, time, "failed");
  if (const Json& item = at(event, "item"); text_at(item, "status") == "declined")
    seen.denied.push_back({.call_id = text_at(item, "id")});
  const Json& info = at(event, "info");
  seen.note_context(integer_at(at(info, "last_token_usage"), "total_tokens").value_or(0),
                    integer_at(info, "model_context_window").value_or(0));
  return true;
}

// Every conversation's names, a line each. They do not say who gave them.
bool read_codex_summary(std::string_view text, const Facts& facts, Observation& seen) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.find(facts.harness.session_id) != std::string_view::npos)
      seen.note_title(text_at(parse_stored(line), "thread_name"), false);
  }
  return true;
}

}  // namespace rollcall
