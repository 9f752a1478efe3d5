// A transcript is ACCOUNT/session-state/SESSION/events.jsonl, with workspace.yaml beside it. Its
// sub-agents' records are among its own, each with an agentId.
#include "core/harness/copilot/reader.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// Hooks call its tools by Claude Code's names.
std::string_view as_in_hooks(std::string_view tool) {
  static const std::map<std::string_view, std::string_view> names = {
      {"bash", "Bash"},           {"view", "Read"},
      {"create", "Write"},        {"edit", "Edit"},
      {"task", "Agent"},          {"glob", "Glob"},
      {"grep", "Grep"},           {"ask_user", "AskUserQuestion"},
      {"apply_patch", "Edit"},    {"web_fetch", "WebFetch"},
      {"web_search", "WebSearch"}};
  return names.contains(tool) ? names.at(tool) : tool;
}

bool is_last_of_turn(JsonView message) {
  bool has_calls = false;
  message["toolRequests"].for_each_item([&](JsonView) { has_calls = true; });
  return !has_calls;
}

bool is_refusal(JsonView answer) {
  return !answer["result"]["kind"].or_empty().starts_with("approved");
}

events::Tokens copilot_tokens(JsonView usage) {
  return tokens_with_cache(usage["inputTokens"].or_zero(), usage["cacheReadTokens"].or_zero(),
                           usage["cacheWriteTokens"].or_zero(), usage["outputTokens"].or_zero());
}

// One that takes several lines is only the first prompt.
std::string yaml_name(std::string name) {
  if (name.starts_with('"')) return decode<std::string>(name);
  if (name.starts_with('|') || name.starts_with('>')) return {};
  if (!name.starts_with('\'')) return name;
  name = name.substr(1, name.size() - 2);
  for (size_t at = 0; (at = name.find("''", at)) != std::string::npos; ++at) name.erase(at, 1);
  return name;
}

class CopilotReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    const std::string_view type = row["type"].or_empty();
    if (type.empty() || !note_time(row["timestamp"])) return false;
    const JsonView data = row["data"];
    note_permission(type, data);
    if (type == "assistant.message") ++answers_since_totals_;
    const std::string_view agent = row["agentId"].or_empty();
    if (agent != transcript.agent_id) return reader_of(agent).read_row(row);
    if (agent.empty()) note_state(type, data);
    if (type == "session.start") transcript.session_id = data["sessionId"].or_empty();
    if (type == "session.start" || type == "session.resume") {
      note_folder(data["context"]["cwd"].or_empty());
      transcript.branch = data["context"]["branch"].or_empty();
      transcript.version = data["copilotVersion"].text().value_or(transcript.version);
    } else if (type == "subagent.started") {
      note_title(data["agentDescription"].or_empty(), false);
      transcript.agent_type = data["agentName"].or_empty();
    } else if (type == "session.usage_record") {
      has_usage_records_ = true;
      read_usage(data["usage"],
                 data["usage"]["accounting"]["usageId"].text().value_or(row["id"].or_empty()));
    } else if (type == "session.shutdown" && !has_usage_records_) {
      read_totals(data["modelMetrics"], row["id"].or_empty());
    } else if (type == "session.compaction_complete") {
      read_usage(data["compactionTokensUsed"], row["id"].or_empty());
      if (data["success"].flag() == true)
        add(events::Compacted{shorten(data["trigger"].or_empty(), 64)});
    } else if (keeps != Keeps::kNone) {
      read_work(type, data);
    }
    return true;
  }

  // YAML, of which two lines matter.
  void read_side_file(std::string_view text) override {
    std::string name;
    bool by_person = false;
    for (const std::string& line : split(text, '\n')) {
      if (line.starts_with("name: ") && name.empty()) name = line.substr(6);
      by_person |= line == "user_named: true";
    }
    note_title(yaml_name(name), by_person);
  }

  CopilotReader& reader_of(std::string_view agent) {
    const auto [known, is_new] = helpers_.try_emplace(std::string(agent));
    if (!is_new) return *known->second;
    inner.push_back(known->second = std::make_shared<CopilotReader>());
    known->second->transcript.agent_id = agent;
    known->second->transcript.branch = transcript.branch;
    known->second->keeps = keeps;
    return *known->second;
  }

  // No hook tells of an answer. A sub-agent's dialog is in its parent's terminal, so
  // both take note.
  void note_permission(std::string_view type, JsonView data) {
    if (type != "permission.completed") return;

    // Esc cancels the dialog and aborts the turn, and the two records come in either order.
    if (data["result"]["kind"].or_empty() != "cancelled")
      seen.note_state(InstanceState::kWorking, time_);
  }

  // Nor does any tell of an interruption, or of the reply.
  void note_state(std::string_view type, JsonView data) {
    // An interruption before the model's first word takes the prompt back, and leaves only this.
    const bool rewound = type == "session.usage_checkpoint" &&
                         dump(data.copy()).find(R"("rewind")") != std::string::npos;
    if (type == "abort" || rewound) seen.note_state(InstanceState::kIdle, time_, "interrupted");
    if (type == "session.error") seen.note_failure(time_, data["message"].or_empty());
    if (type == "user.message") seen.reply.clear();
    if (type == "user.message" && data["delivery"].or_empty() != "steering")
      seen.note_state(InstanceState::kUnknown, time_);
    if (type == "assistant.message") {
      if (!data["content"].or_empty().empty()) seen.reply = data["content"].or_empty();
      if (is_last_of_turn(data)) seen.note_state(InstanceState::kIdle, time_, "completed");
    }
    if (const JsonView usage = data["usage"]; type == "session.usage_record") {
      seen.model = usage["model"].or_empty();
      seen.note_context(usage["inputTokens"].or_zero(), usage["maxPromptTokens"].or_zero());
    }
  }

  void read_usage(JsonView usage, std::string_view id) {
    const std::string_view maker =
        usage["accounting"]["sourceSessionId"].text().value_or(transcript.session_id);
    const bool inherited = transcript.agent_id.empty() && maker != transcript.session_id;
    if (inherited) transcript.forked_from = maker;
    add_request({.id = std::string(id),
                 .rate = {std::string(usage["model"].or_empty())},
                 .tokens = copilot_tokens(usage),
                 .inherited = inherited});
  }

  // Up to 1.0.92 it counted tokens only as it ended. Some versions count on through a resume, and
  // some begin again. Those that count on have more calls than there were answers since.
  void read_totals(JsonView by_model, std::string_view id) {
    std::map<std::string, Transcript::Request> totals;
    int64_t calls = 0;
    by_model.for_each_field([&](std::string_view model, JsonView counts) {
      calls += counts["requests"]["count"].or_zero();
      totals[std::string(model)] = {.id = fmt::format("{} {}", id, model),
                                    .rate = {std::string(model)},
                                    .tokens = copilot_tokens(counts["usage"]),
                                    .calls = counts["requests"]["count"].or_zero()};
    });
    if (totals.empty()) return;
    const bool counts_on = calls >= counted_calls_ + answers_since_totals_;
    for (const auto& [model, total] : totals) {
      Transcript::Request added = total;
      if (const auto before = totals_.find(model); counts_on && before != totals_.end()) {
        added.tokens = total.tokens.beyond(before->second.tokens);
        added.calls -= before->second.calls;
      }
      add_request(std::move(added));
    }
    totals_ = std::move(totals);
    counted_calls_ = calls;
    answers_since_totals_ = 0;
  }

  // After Esc it does not say who answered.
  void read_answer(std::string_view call, JsonView answer) {
    std::optional<bool> by_person;
    if (const auto source = answer["decisionSource"].text()) by_person = source == "human_response";
    if (is_refusal(answer)) return deny_call(call, by_person);
    add_decision(call,
                 {.allowed = true,
                  .by_person = by_person,
                  .always = answer["result"]["kind"].or_empty().starts_with("approved-for-")});
  }

  void read_work(std::string_view type, JsonView data) {
    const std::string_view call = data["toolCallId"].or_empty();
    if (type == "user.message") {
      add_prompt(trim(data["content"].or_empty()), data["delivery"].or_empty() == "steering");
    } else if (type == "assistant.message") {
      note_reply(data["content"].or_empty());
      if (is_last_of_turn(data)) end_turn("completed");
    } else if (type == "tool.execution_start") {
      const std::string_view tool = data["toolName"].or_empty();
      const bool is_mcp = tool.find('-') != std::string_view::npos;
      start_call(call, as_in_hooks(tool), data["arguments"].copy(),
                 is_mcp ? std::optional(data["mcpServerName"].or_empty()) : std::nullopt);
    } else if (type == "tool.execution_complete") {
      finish_call(call,
                  data["success"].flag() == true &&
                      data["shellExecution"]["exitCode"].integer().value_or(0) == 0,
                  data["result"]["content"].or_empty());
    } else if (type == "permission.completed") {
      read_answer(call, data);
    } else if (type == "abort") {
      end_turn("interrupted");
    } else if (type == "session.error") {
      end_turn("failed", data["message"].or_empty());
    }
  }

  std::map<std::string, std::shared_ptr<CopilotReader>> helpers_;

  bool has_usage_records_ = false;
  std::map<std::string, Transcript::Request> totals_;  // By model, as it last ended.
  int64_t counted_calls_ = 0;
  int64_t answers_since_totals_ = 0;
};

}  // namespace

TranscriptFormat copilot_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .places = [](const Path& own, const Path&, Variables) -> std::vector<Path> {
        return {own / "session-state", own / "history-session-state"};
      },
      .depth = 2,
      .is_transcript =
          [](const Path& relative) {
            return relative.filename() == "events.jsonl" && relative.has_parent_path();
          },
      .old_form = [](const Path& relative) -> std::string_view {
        const bool is_old = !relative.has_parent_path() &&
                            (relative.extension() == ".jsonl" || relative.extension() == ".json");
        return is_old ? "a file of Copilot CLI 0.0" : "";
      },
      .side_file = [](const Path& file) { return file.parent_path() / "workspace.yaml"; },
      .file_of =
          [](const Path& own, const std::string& session, Variables) {
            return own / "session-state" / Path(session).filename() / "events.jsonl";
          },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<CopilotReader>();
      },
  };
}

}  // namespace rollcall
