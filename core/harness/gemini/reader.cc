// A transcript is ACCOUNT/tmp/PROJECT/chats/session-TIME-ID.jsonl, with its sub-agents' under
// chats/SESSION/. Its records are messages, which may be written again, and edits to those.
#include "core/harness/gemini/reader.h"

#include "core/base/crypto.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

// No record names it. It is what Gemini CLI itself assumes of these models.
constexpr int64_t kGeminiWindow = 1'048'576;
constexpr auto kMessageTypes =
    std::to_array<std::string_view>({"user", "gemini", "info", "error", "warning"});
constexpr std::string_view kAttachedFiles = "--- Content from referenced files ---";

// Gemini CLI says these to the model as if it were the person.
bool is_geminis_own(std::string_view text) {
  return text.starts_with("<session_context>") || text.starts_with("<state_snapshot>") ||
         text.starts_with("Here is the user's editor context") ||
         text.starts_with("Here is a summary of changes in the user's editor context");
}

std::string gemini_text(JsonView content) {
  std::string text(content.or_empty());
  content.for_each_item([&](JsonView part) {
    if (part["thought"].flag() != true) text += part["text"].or_empty();
  });
  return text;
}

// From the name that it shows, such as "run_query (prod_db MCP Server)". Nothing for its own tools.
std::optional<std::string> gemini_server_of(JsonView call) {
  constexpr std::string_view kEnding = " MCP Server)";
  std::string_view shown = call["displayName"].or_empty();
  if (!shown.ends_with(kEnding))
    return call["name"].or_empty().starts_with("mcp_") ? std::optional<std::string>("")
                                                       : std::nullopt;
  shown.remove_suffix(kEnding.size());
  return std::string(shown.substr(shown.rfind('(') + 1));
}

class GeminiReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    if (const auto id = row["sessionId"].text(); id && !begun_) {
      begun_ = true;
      if (row["kind"].or_empty() == "subagent") {
        transcript.agent_id = *id;
      } else {
        transcript.session_id = *id;
      }
    }
    if (const auto hash = row["projectHash"].text()) hash_of_folder_ = *hash;
    note_time(row["startTime"]);
    bool is_understood = true;
    for (const JsonView fields : {row, row["$set"]}) {
      if (transcript.agent_id.empty() && !fields["summary"].or_empty().empty()) {
        note_title(fields["summary"].or_empty(), false);
        has_summary_ = true;
      }
      // A list of them all, which after a compaction lacks those that it sums up.
      fields["messages"].for_each_item(
          [&](JsonView message) { is_understood &= read_message(message); });
    }
    row["$patch"]["removeIds"].for_each_item([&](JsonView id) { drop(id.or_empty(), false); });
    if (const auto id = row["$rewindTo"].text()) drop(*id, true);
    if (row["id"].text()) return read_message(row);
    return row.for_each_field([](std::string_view, JsonView) {}) && is_understood;
  }

  // It names the folder, or is the list of all that Gemini CLI has worked in.
  void read_side_file(std::string_view text) override {
    note_folder(trim(text));
    JsonView::parse(text)["projects"].for_each_field([&](std::string_view folder, JsonView) {
      if (to_hex(view(sha256({folder}))) == hash_of_folder_) note_folder(folder);
    });
  }

  void finish() override {
    for (auto& [order, message] : messages_) {
      time_ = message.time;
      if (message.type == "user") add_prompt(message.text);
      if (message.type == "gemini") add_answer(message);
      if (message.type == "info" && message.text == "Request cancelled.") end_turn("interrupted");
      if (message.type == "error" && transcript.presumed_end) end_turn("failed", message.text);
    }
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
    std::optional<std::string> server;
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
    if (const auto model = row["model"].text()) seen.model = *model;
    if (seen.model.starts_with("gemini-"))
      seen.note_context(tokens["input"].or_zero(), kGeminiWindow);
    Message message{std::string(row["type"].or_empty()), time_, gemini_text(row["content"])};
    if (std::ranges::count(kMessageTypes, message.type) == 0) return false;
    if (message.type == "user") {
      if (!row["displayContent"].is_null()) message.text = gemini_text(row["displayContent"]);
      message.text =
          is_geminis_own(message.text) ? "" : std::string(trim(typed_into_gemini(message.text)));
    }
    row["toolCalls"].for_each_item([&](JsonView call) { message.calls.push_back(call_in(call)); });
    note_news(message);
    if (message.type == "gemini" && !message.text.empty()) seen.reply = message.text;
    if (keeps == Keeps::kWords && !message.calls.empty()) {
      time_ = message.time;
      add_answer(message);
    }
    if (keeps == Keeps::kNone || keeps == Keeps::kWords) return true;
    const auto [place, is_new] =
        order_.try_emplace(std::string(row["id"].or_empty()), order_.size());
    messages_[place->second] = std::move(message);
    return true;
  }

  // What no hook tells: Esc, an error and a title.
  void note_news(const Message& message) {
    if (message.type == "info" && message.text == "Request cancelled.")
      seen.note_state(InstanceState::kIdle, message.time, "interrupted");
    if (message.type == "error") seen.note_failure(message.time, message.text);
    for (const Call& call : message.calls) {
      if (call.name == "update_topic" && !has_summary_)
        note_title(text_at(call.input, "title"), false);
    }
  }

  Call call_in(JsonView row) {
    note_time(row["timestamp"]);
    Call call{std::string(row["id"].or_empty()), std::string(row["name"].or_empty()),
              row["args"].copy(), std::string(row["status"].or_empty())};
    call.server = gemini_server_of(row);
    if (!call.server) call.input = without(call.input, {"content", "old_string", "new_string"});
    call.time = time_;
    call.ok = call.status == "success";
    row["result"].for_each_item([&](JsonView part) {
      const JsonView response = part["functionResponse"]["response"];
      call.ok &= went_well(call.name, response["output"].or_empty());
      call.denied |= response["error"].or_empty().find("User denied") != std::string_view::npos;
      if (call.name == "ask_user" ||
          text_at(call.input, "command").find("git") != std::string::npos)
        call.output = response["output"].or_empty().substr(0, 4 * limits::kKiB);
    });
    return call;
  }

  // What was rewound was still paid for, so its request stays. So do its calls, which were made.
  void drop(std::string_view id, bool and_later) {
    const auto known = order_.find(id);
    if (known == order_.end()) return;
    const auto end = and_later ? messages_.end() : messages_.upper_bound(known->second);
    for (auto one = messages_.lower_bound(known->second); one != end;) {
      one->second.text.clear();
      one = one->second.calls.empty() ? messages_.erase(one) : std::next(one);
    }
  }

  void add_answer(Message& message) {
    note_reply(message.text);
    if (message.calls.empty() && !message.text.empty()) end_turn("completed");
    for (Call& call : message.calls) {
      const Json result = call.name == "complete_task" ? at(call.input, "result") : Json();
      start_call(call.id, call.name, std::move(call.input), call.server);
      if (call.status != "success" && call.status != "error" && call.status != "cancelled")
        continue;
      time_ = std::max(time_, call.time);
      if (call.denied) {
        deny_call(call.id, true);
      } else {
        finish_call(call.id, call.ok, call.output);
      }
      if (result.is_null()) continue;
      note_reply(as_text(result.size() == 1 ? result.front() : result));
      end_turn("completed");
    }
  }

  bool begun_ = false;
  bool has_summary_ = false;  // That is a better title than a topic.
  std::string hash_of_folder_;
  std::map<std::string, size_t, std::less<>> order_;  // By id.
  std::map<size_t, Message> messages_;
};

}  // namespace

std::string_view typed_into_gemini(std::string_view prompt) {
  constexpr std::string_view kStart = "<hook_context>";
  constexpr std::string_view kEnd = "</hook_context>";
  const size_t end = prompt.find(kEnd);
  if (prompt.starts_with(kStart) && end != std::string_view::npos)
    prompt = trim(prompt.substr(end + kEnd.size()));
  const size_t added = std::min(prompt.find(kStart), prompt.find(kAttachedFiles));
  return added == std::string_view::npos ? prompt : trim(prompt.substr(0, added));
}

bool went_well(std::string_view tool, std::string_view output) {
  if (tool != "run_shell_command") return true;
  const size_t code = output.rfind("\nExit Code: ");
  return (code == std::string::npos || output.substr(code).starts_with("\nExit Code: 0")) &&
         output.find("\nSignal: ") == std::string::npos &&
         output.find("Command was cancelled by user") == std::string::npos;
}

TranscriptFormat gemini_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .places = [](const Path& own, const Path&, Variables) -> std::vector<Path> {
        return {own / "tmp"};
      },
      .depth = 3,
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
            const Path project =
                (is_helper ? file.parent_path() : file).parent_path().parent_path();
            // Old versions named it by the SHA-256 of its folder.
            const bool is_hash = project.filename().string().size() == 2 * sizeof(Hash);
            return is_hash ? project.parent_path().parent_path() / "projects.json"
                           : project / ".project_root";
          },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<GeminiReader>();
      },
      .attachment_mark = kAttachedFiles.substr(4, kAttachedFiles.size() - 8),
  };
}

}  // namespace rollcall
