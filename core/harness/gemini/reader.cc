// A transcript is ACCOUNT/tmp/PROJECT/chats/session-TIME-ID.jsonl, with its sub-agents' under
// chats/SESSION/. Its records are messages, which may be written again, and edits to those.
#include "core/harness/gemini/reader.h"

#include "core/base/text.h"
#include "core/harness/gemini/transcript.h"

namespace rollcall {
namespace {

std::string gemini_text(JsonView content) {
  std::string text(content.or_empty());
  content.for_each_item([&](JsonView part) {
    if (part["thought"].flag() != true) text += part["text"].or_empty();
  });
  return text;
}

class GeminiReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    if (const auto id = row["sessionId"].text(); id && !std::exchange(begun_, true))
      (row["kind"].or_empty() == "subagent" ? transcript.agent_id : transcript.session_id) = *id;
    for (const JsonView fields : {row, row["$set"]}) {
      if (transcript.agent_id.empty() && fields["summary"].text())
        summary_ = fields["summary"].or_empty();
      // A list of them all, which after a compaction lacks those that it sums up.
      fields["messages"].for_each_item([&](JsonView message) { read_message(message); });
    }
    row["$patch"]["removeIds"].for_each_item([&](JsonView id) { drop(id.or_empty(), false); });
    if (const auto id = row["$rewindTo"].text()) drop(*id, true);
    if (row["id"].text()) return read_message(row);
    return row.for_each_field([](std::string_view, JsonView) {});
  }

  void read_side_file(std::string_view text) override { note_folder(trim(text)); }

  void finish() override {
    for (auto& [order, message] : messages_) {
      time_ = message.time;
      if (message.type == "user") add_input(message.text);
      if (message.type == "gemini") add_answer(message);
      if (message.type == "info" && message.text == "Request cancelled.") end_turn("interrupted");
      if (message.type == "error" && transcript.presumed_end) end_turn("failed");
    }
    note_title(summary_, false);
  }

  struct Call {
    std::string id;
    std::string name;
    Json input;
    std::string status;
    std::string output;  // Only of a command that may have made a commit.
    bool ok = false;
    bool denied = false;
    Timestamp time;
  };

  struct Message {
    std::string type;
    Timestamp time;
    std::string text;
    std::vector<Call> calls;
  };

  // Its input includes what was cached, and its output leaves out its thoughts.
  bool read_message(JsonView row) {
    if (!note_time(row["timestamp"])) return false;
    const JsonView tokens = row["tokens"];
    const int64_t cached = std::min(tokens["input"].or_zero(), tokens["cached"].or_zero());
    add_request({.id = std::string(row["id"].or_empty()),
                 .rate = {std::string(row["model"].or_empty())},
                 .tokens = {tokens["input"].or_zero() - cached + tokens["tool"].or_zero(), cached,
                            0, tokens["output"].or_zero() + tokens["thoughts"].or_zero()}});
    if (!wants_entries) return true;
    Message message{std::string(row["type"].or_empty()), time_, gemini_text(row["content"])};
    row["toolCalls"].for_each_item([&](JsonView call) { message.calls.push_back(call_in(call)); });
    const auto [place, is_new] =
        order_.try_emplace(std::string(row["id"].or_empty()), order_.size());
    messages_[place->second] = std::move(message);
    return true;
  }

  Call call_in(JsonView row) {
    note_time(row["timestamp"]);
    Call call{std::string(row["id"].or_empty()), std::string(row["name"].or_empty()),
              without(row["args"].copy(), {"content", "old_string", "new_string"}),
              std::string(row["status"].or_empty())};
    call.time = time_;
    call.ok = call.status == "success";
    row["result"].for_each_item([&](JsonView part) {
      const JsonView response = part["functionResponse"]["response"];
      call.ok &= went_well(call.name, response["output"].or_empty());
      call.denied |= response["error"].or_empty().find("User denied") != std::string_view::npos;
      if (text_at(call.input, "command").find("git") != std::string::npos)
        call.output = response["output"].or_empty().substr(0, 4 * limits::kKiB);
    });
    return call;
  }

  // What was rewound was still paid for, so its request stays.
  void drop(std::string_view id, bool and_later) {
    const auto known = order_.find(id);
    if (known == order_.end()) return;
    messages_.erase(messages_.lower_bound(known->second),
                    and_later ? messages_.end() : messages_.upper_bound(known->second));
  }

  void add_input(std::string_view text) {
    if (text.starts_with("<session_context>") || text.starts_with("<state_snapshot>")) return;
    // A hook's context comes before a prompt or after it.
    text = without_hook_context(text);
    add_prompt(trim(text.substr(0, text.find("<hook_context>"))));
  }

  void add_answer(Message& message) {
    note_reply(message.text);
    if (message.calls.empty() && !message.text.empty()) end_turn("completed");
    for (Call& call : message.calls) {
      if (call.name == "update_topic") note_title(text_at(call.input, "title"), false);
      const Json result = call.name == "complete_task" ? at(call.input, "result") : Json();
      start_call(call.id, call.name, std::move(call.input));
      if (call.status != "success" && call.status != "error" && call.status != "cancelled")
        continue;
      time_ = std::max(time_, call.time);
      if (auto* finished = finish_call(call.id, call.ok, call.output))
        finished->denied = call.denied;
      if (result.is_null()) continue;
      note_reply(as_text(result.size() == 1 ? result.front() : result));
      end_turn("completed");
    }
  }

  bool begun_ = false;
  std::string summary_;
  std::map<std::string, size_t, std::less<>> order_;  // By id.
  std::map<size_t, Message> messages_;
};

}  // namespace

TranscriptFormat gemini_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .folders = [](const Path& own, const Path&) -> std::vector<Path> { return {own / "tmp"}; },
      .is_transcript =
          [](const Path& relative) {
            return relative.parent_path().filename() == "chats" &&
                   (relative.extension() == ".jsonl" || relative.extension() == ".json");
          },
      .helpers =
          [](const Path& file, const std::string& session) {
            return file.parent_path() / Path(session).filename();
          },
      .side_file =
          [](const Path& file) {
            const bool is_helper = file.parent_path().filename() != "chats";
            return (file / (is_helper ? "../../.." : "../..") / ".project_root").lexically_normal();
          },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<GeminiReader>();
      },
  };
}

}  // namespace rollcall
