// Every conversation is in DATA/opencode.db: a session, its messages, and each message's parts.
#include "core/harness/opencode/reader.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// A fork begins with copies of its origin's messages, which keep their times. Those are left out.
constexpr const char* kOpenCodeRecords = R"(
  SELECT time, record FROM (
    SELECT 0 AS time, '' AS message, '' AS part,
           json_object('session', id, 'parent', parent_id, 'folder', directory, 'title', title,
                       'agent', agent) AS record
      FROM session WHERE id = ?1
    UNION ALL
    SELECT m.time_created, m.id, '', '{"id":' || json_quote(m.id) || ',"message":' || m.data || '}'
      FROM message m JOIN session s ON s.id = m.session_id
      WHERE s.id = ?1 AND m.time_created >= max(?2, s.time_created)
    UNION ALL
    SELECT m.time_created, m.id, p.id, '{"part":' || p.data || '}'
      FROM message m JOIN session s ON s.id = m.session_id JOIN part p ON p.message_id = m.id
      WHERE ?3 AND s.id = ?1 AND m.time_created >= max(?2, s.time_created)
    ORDER BY 1, 2, 3))";

class OpenCodeReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    if (const auto id = row["session"].text()) read_session(*id, row);
    if (const auto id = row["id"].text()) read_message(*id, row["message"]);
    if (!row["part"].is_null()) read_part(row["part"]);
    return !row.is_null();
  }

  void finish() override { end_message(); }

  void read_session(std::string_view id, JsonView row) {
    (row["parent"].text() ? transcript.agent_id : transcript.session_id) = id;
    if (row["parent"].text()) transcript.agent_type = row["agent"].or_empty();
    note_folder(row["folder"].or_empty());
    if (!row["title"].or_empty().starts_with("New session - 2"))
      note_title(row["title"].or_empty(), false);
  }

  Timestamp moment(JsonView milliseconds) const {
    constexpr int64_t kLatest = 1LL << 43;
    const std::optional<int64_t> count = milliseconds.integer();
    return count > 0 && count < kLatest ? Timestamp(Duration(*count)) : time_;
  }

  // Each of the model's messages is one request.
  void read_message(std::string_view id, JsonView message) {
    end_message();
    time_ = moment(message["time"]["created"]);
    completed_ = moment(message["time"]["completed"]);
    is_users_ = message["role"].or_empty() == "user";
    is_summary_ = message["summary"].flag() == true;
    if (is_users_) return;
    const std::string_view error = message["error"]["name"].or_empty();
    if (message["finish"].or_empty() == "stop") outcome_ = "completed";
    if (!error.empty()) outcome_ = error == "MessageAbortedError" ? "interrupted" : "failed";
    const JsonView tokens = message["tokens"];
    events::Tokens used{tokens["input"].or_zero(), tokens["cache"]["read"].or_zero(),
                        tokens["cache"]["write"].or_zero()};
    // Whether `output` includes `reasoning` is not said, but the total settles it.
    used.output = tokens["total"].or_zero() > used.total()
                      ? tokens["total"].or_zero() - used.total()
                      : tokens["output"].or_zero() + tokens["reasoning"].or_zero();
    add_request({.id = std::string(id),
                 .rate = {std::string(message["modelID"].or_empty())},
                 .tokens = used});
  }

  void read_part(JsonView part) {
    const std::string_view type = part["type"].or_empty();
    if (type == "compaction")
      add(events::Compacted{part["auto"].flag() == true ? "auto" : "manual"});
    if (type == "text" && part["synthetic"].flag() != true && !is_summary_) {
      const std::string_view text = part["text"].or_empty();
      is_users_ ? void(prompt_.append(text).append("\n")) : note_reply(text);
    }
    if (type == "tool")
      read_call(part["callID"].or_empty(), part["tool"].or_empty(), part["state"]);
  }

  void read_call(std::string_view id, std::string_view tool, JsonView state) {
    Json input = state["input"].copy();
    if (has(input, "patchText")) input = {{"command", at(input, "patchText")}};
    time_ = moment(state["time"]["start"]);
    start_call(id, tool, std::move(input));
    const std::string_view status = state["status"].or_empty();
    if (status != "completed" && status != "error") return;
    time_ = moment(state["time"]["end"]);
    const bool ok =
        status == "completed" && (tool != "bash" || state["metadata"]["exit"].integer() == 0);
    events::ToolFinished* call = finish_call(id, ok, state["output"].or_empty());
    if (!call || !state["error"].or_empty().starts_with("The user rejected")) return;
    call->denied = true;
    outcome_ = "interrupted";
  }

  void end_message() {
    add_prompt(trim(std::exchange(prompt_, {})));
    time_ = std::max(time_, completed_);
    if (!outcome_.empty() && !is_summary_ && wants_entries) end_turn(outcome_);
    outcome_.clear();
  }

  // Of the message whose parts are being read.
  bool is_users_ = false;
  bool is_summary_ = false;
  Timestamp completed_;
  std::string prompt_;
  std::string outcome_;
};

}  // namespace

TranscriptFormat opencode_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .folders = [](const Path& own, const Path&) -> std::vector<Path> { return {own}; },
      .is_transcript = [](const Path& relative) { return relative == "opencode.db"; },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<OpenCodeReader>();
      },
      .file_of = [](const Path& own, const std::string&) { return own / "opencode.db"; },
      .database = {.conversations =
                       "SELECT id FROM session WHERE parent_id IS NULL ORDER BY time_created",
                   .family = R"(
            WITH RECURSIVE family(id, changed) AS (
              SELECT id, time_updated FROM session WHERE id = ?1 UNION
              SELECT s.id, s.time_updated FROM session s JOIN family f ON s.parent_id = f.id)
            SELECT id, max(changed, coalesce((SELECT time_updated FROM message WHERE session_id = family.id
                                              ORDER BY time_created DESC), 0))
              FROM family)",
                   .records = kOpenCodeRecords},
  };
}

}  // namespace rollcall
