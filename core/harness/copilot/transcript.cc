#include "core/harness/copilot/transcript.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// Hooks call its tools by Claude Code's names.
std::string_view as_in_hooks(std::string_view tool) {
  static const std::map<std::string_view, std::string_view> names = {
      {"bash", "Bash"},  {"view", "Read"}, {"create", "Write"}, {"edit", "Edit"},
      {"task", "Agent"}, {"glob", "Glob"}, {"grep", "Grep"},    {"ask_user", "AskUserQuestion"}};
  return names.contains(tool) ? names.at(tool) : tool;
}

bool is_last_of_turn(JsonView message) {
  bool has_calls = false;
  message["toolRequests"].for_each_item([&](JsonView) { has_calls = true; });
  return !has_calls;
}

class CopilotReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    const std::string_view type = row["type"].or_empty();
    if (type.empty() || !note_time(row["timestamp"])) return false;
    const std::string_view agent = row["agentId"].or_empty();
    if (agent != transcript.agent_id) return reader_of(agent).read_row(row);
    const JsonView data = row["data"];
    if (type == "session.start") transcript.session_id = data["sessionId"].or_empty();
    if (type == "session.start" || type == "session.resume") {
      note_folder(data["context"]["cwd"].or_empty());
      transcript.branch = data["context"]["branch"].or_empty();
    } else if (type == "subagent.started") {
      note_title(data["agentDescription"].or_empty(), false);
      transcript.agent_type = data["agentName"].or_empty();
    } else if (type == "session.usage_record") {
      read_usage(data["usage"],
                 data["usage"]["accounting"]["usageId"].text().value_or(row["id"].or_empty()));
    } else if (type == "session.compaction_complete") {
      read_usage(data["compactionTokensUsed"], row["id"].or_empty());
      if (data["success"].flag() == true)
        add(events::Compacted{shorten(data["trigger"].or_empty(), 64)});
    } else if (wants_entries) {
      read_work(type, data);
    }
    return true;
  }

  void read_side_file(std::string_view text) override {
    Observation seen;
    read_copilot_summary(text, {}, seen);
    note_title(seen.title, seen.named);
  }

  CopilotReader& reader_of(std::string_view agent) {
    const auto [known, is_new] = helpers_.try_emplace(std::string(agent));
    if (!is_new) return *known->second;
    inner.push_back(known->second = std::make_shared<CopilotReader>());
    known->second->transcript.agent_id = agent;
    known->second->transcript.branch = transcript.branch;
    known->second->wants_entries = wants_entries;
    return *known->second;
  }

  // Its input includes what was read from the cache, and what was written to it.
  void read_usage(JsonView usage, std::string_view id) {
    const int64_t input = usage["inputTokens"].or_zero();
    const int64_t read = std::min(input, usage["cacheReadTokens"].or_zero());
    const int64_t written = std::min(input - read, usage["cacheWriteTokens"].or_zero());
    const std::string_view maker =
        usage["accounting"]["sourceSessionId"].text().value_or(transcript.session_id);
    const bool inherited = transcript.agent_id.empty() && maker != transcript.session_id;
    if (inherited) transcript.forked_from = maker;
    add_request({.id = std::string(id),
                 .rate = {std::string(usage["model"].or_empty())},
                 .tokens = {input - read - written, read, written, usage["outputTokens"].or_zero()},
                 .inherited = inherited});
  }

  void read_work(std::string_view type, JsonView data) {
    const std::string_view call = data["toolCallId"].or_empty();
    if (type == "user.message") {
      add_prompt(trim(data["content"].or_empty()), data["delivery"].or_empty() == "steering");
    } else if (type == "assistant.message") {
      note_reply(data["content"].or_empty());
      if (is_last_of_turn(data)) end_turn("completed");
    } else if (type == "tool.execution_start") {
      start_call(call, as_in_hooks(data["toolName"].or_empty()), data["arguments"].copy());
    } else if (type == "tool.execution_complete") {
      finish_call(call,
                  data["success"].flag() == true &&
                      data["shellExecution"]["exitCode"].integer().value_or(0) == 0,
                  data["result"]["content"].or_empty());
    } else if (type == "permission.completed" &&
               !data["result"]["kind"].or_empty().starts_with("approved")) {
      if (auto* finished = finish_call(call, false, {})) finished->denied = true;
    } else if (type == "abort" || type == "session.error") {
      end_turn(type == "abort" ? "interrupted" : "failed");
    }
  }

  std::map<std::string, std::shared_ptr<CopilotReader>> helpers_;
};

}  // namespace

ObservedFiles copilot_observed_files(const Facts& facts) {
  const std::filesystem::path transcript = facts.harness.transcript_path;
  return {transcript, transcript.parent_path() / "workspace.yaml"};
}

// No hook tells of an approval, a denial or an interruption.
bool read_copilot_record(std::string_view line, Observation& seen) {
  const JsonView row = JsonView::parse(line);
  const std::string_view type = row["type"].or_empty();
  const JsonView data = row["data"];
  const Timestamp time = read_time(row["timestamp"].or_empty()).value_or(Timestamp());
  if (type == "permission.requested")
    seen.asked = {.tool = "Bash",
                  .command = std::string(data["permissionRequest"]["fullCommandText"].or_empty())};
  if (type == "permission.completed") {
    if (!data["result"]["kind"].or_empty().starts_with("approved"))
      seen.denied.push_back(seen.asked);
    seen.note_state(InstanceState::kWorking, time);
  }
  if (row["agentId"].text()) return true;
  // An interruption before the model's first word takes the prompt back, and leaves only this.
  const bool rewound =
      type == "session.usage_checkpoint" && line.find(R"("rewind")") != std::string_view::npos;
  if (type == "assistant.message" && is_last_of_turn(data))
    seen.note_state(InstanceState::kIdle, time, "completed");
  if (type == "abort" || rewound) seen.note_state(InstanceState::kIdle, time, "interrupted");
  if (type == "user.message") seen.reply.clear();
  if (type == "assistant.message" && !data["content"].or_empty().empty())
    seen.reply = data["content"].or_empty();
  if (const JsonView usage = data["usage"]; type == "session.usage_record") {
    seen.model = usage["model"].or_empty();
    seen.note_context(usage["inputTokens"].or_zero(), usage["maxPromptTokens"].or_zero());
  }
  return !type.empty();
}

// YAML, of which two lines matter. A name that takes several lines is only the first prompt.
bool read_copilot_summary(std::string_view text, const Facts&, Observation& seen) {
  std::string name;
  bool by_person = false;
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with("name: ") && name.empty()) name = line.substr(6);
    by_person |= line == "user_named: true";
  }
  if (name.starts_with('"')) {
    name = decode<std::string>(name);
  } else if (name.starts_with('\'')) {
    name = name.substr(1, name.size() - 2);
    for (size_t at = 0; (at = name.find("''", at)) != std::string::npos; ++at) name.erase(at, 1);
  } else if (name.starts_with('|') || name.starts_with('>')) {
    name.clear();
  }
  seen.note_title(name, by_person);
  return true;
}

TranscriptFormat copilot_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .folders = [](const Path& own, const Path&) -> std::vector<Path> {
        return {own / "session-state"};
      },
      .is_transcript =
          [](const Path& relative) {
            return relative.filename() == "events.jsonl" &&
                   std::distance(relative.begin(), relative.end()) == 2;
          },
      .side_file = [](const Path& file) { return file.parent_path() / "workspace.yaml"; },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<CopilotReader>();
      },
      .file_of =
          [](const Path& own, const std::string& session) {
            return own / "session-state" / Path(session).filename() / "events.jsonl";
          },
  };
}

}  // namespace rollcall
