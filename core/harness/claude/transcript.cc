#include "core/harness/claude/transcript.h"

namespace rollcall {
namespace {

void read_claude_message(const Json& row, Observation& seen) {
  const Json& message = at(row, "message");
  const std::string& text = text_at(message, "content");
  // A sub-agent that is stopped fires no hook.
  if (text.starts_with("<task-notification>") && inside_tag(text, "status") == "killed")
    seen.stopped_agents.emplace_back(inside_tag(text, "task-id"));
  const std::optional<Timestamp> time = read_time(text_at(row, "timestamp"));
  for (const Json& block : list_at(message, "content")) {
    if (time && text_at(block, "text").starts_with("[Request interrupted by user"))
      seen.note_state(InstanceState::kIdle, *time, "interrupted");
  }
}

}  // namespace

std::string_view inside_tag(std::string_view text, const std::string& tag) {
  const size_t start = text.find('<' + tag + '>');
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + tag.size() + 2);
  return text.substr(0, text.find("</" + tag));
}

// A transcript is ACCOUNT/projects/FOLDER/SESSION.jsonl, and hooks name it for sub-agents too.
ObservedFiles claude_observed_files(const Facts& facts) {
  const std::filesystem::path own = facts.harness.transcript_path;
  if (facts.agent_id.empty()) {
    return {own, own.parent_path().parent_path().parent_path() / "sessions" /
                     fmt::format("{}.json", facts.process.pid)};
  }
  const std::string stem =
      own.parent_path() / own.stem() / "subagents" / ("agent-" + facts.agent_id);
  return {stem + ".jsonl", stem + ".meta.json"};
}

bool read_claude_record(std::string_view line, Observation& seen) {
  const Json row = parse_stored(line);
  const std::string& type = text_at(row, "type");
  if (type == "custom-title") seen.note_title(text_at(row, "customTitle"), true);
  if (type == "ai-title") seen.note_title(text_at(row, "aiTitle"), false);
  if (type == "declined-call") seen.denied.push_back({.call_id = text_at(at(row, "call"), "id")});
  if (type == "user") read_claude_message(row, seen);
  return !type.empty();
}

bool read_claude_summary(std::string_view text, const Facts& facts, Observation& seen) {
  const Json summary = parse_stored(text);
  if (!facts.agent_id.empty()) seen.note_title(text_at(summary, "description"), false);
  if (text_at(summary, "sessionId") != facts.harness.session_id) return summary.is_object();
  if (text_at(summary, "nameSource") == "user") seen.note_title(text_at(summary, "name"), true);
  const Timestamp since(Duration(integer_at(summary, "statusUpdatedAt").value_or(0)));
  const std::string& status = text_at(summary, "status");
  if (status == "busy") seen.note_state(InstanceState::kWorking, since);
  if (status == "waiting") seen.note_state(InstanceState::kWaiting, since);
  if (status == "idle") seen.note_state(InstanceState::kIdle, seen.quiet_at = since);
  return true;
}

}  // namespace rollcall
