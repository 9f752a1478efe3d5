// A transcript is ACCOUNT/sessions/YEAR/MONTH/DAY/rollout-TIME-THREAD.jsonl, a sub-agent's too.
#include "core/harness/codex/reader.h"

#include <re2/re2.h>

#include "core/base/text.h"
#include "core/harness/codex/transcript.h"

namespace rollcall {
namespace {

// Its input includes what was cached.
events::Tokens codex_tokens(JsonView usage) {
  const int64_t input = usage["input_tokens"].or_zero();
  const int64_t read = std::min(input, usage["cached_input_tokens"].or_zero());
  const int64_t written = std::min(input - read, usage["cache_write_input_tokens"].or_zero());
  return {input - read - written, read, written, usage["output_tokens"].or_zero()};
}

std::string codex_text(JsonView content) {
  std::string text(content.or_empty());
  content.for_each_item([&](JsonView part) { text += part["text"].or_empty(); });
  return text;
}

class CodexReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    const std::string_view type = row["type"].or_empty();
    if (type.empty() || !note_time(row["timestamp"])) return false;
    const JsonView payload = row["payload"];
    if (type == "session_meta") read_meta(payload);
    follow_replay(payload["turn_id"].or_empty());
    if (type == "turn_context") model_ = payload["model"].or_empty();
    if (payload["type"].or_empty() == "token_count") read_count(payload["info"]);
    if (replaying_ || row["ordinal"].integer().value_or(own_from_) < own_from_) return true;
    if (type == "turn_context") note_folder(payload["cwd"].or_empty());
    if (type == "token_usage_record") read_record(payload);
    if (type == "event_msg") read_event(payload);
    if (type == "response_item" && wants_entries) read_item(payload);
    if (type == "compacted") add(events::Compacted());
    return true;
  }

  // Every thread's names, a line each.
  void read_side_file(std::string_view text) override {
    Facts facts;
    facts.harness.session_id = thread_;
    Observation seen;
    if (!thread_.empty()) read_codex_summary(text, facts, seen);
    note_title(seen.title, false);
  }

  // Any after the first is the parent's, and begins a replay of that.
  void read_meta(JsonView meta) {
    if (!thread_.empty()) {
      replaying_ |= meta["id"].or_empty() != thread_;
      return;
    }
    thread_ = meta["id"].or_empty();
    begun_ = time_;
    const std::string_view parent = meta["parent_thread_id"].text().value_or(
        meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"].or_empty());
    const std::string_view root = meta["session_id"].text().value_or(thread_);
    transcript.session_id = parent.empty() ? thread_ : root == thread_ ? parent : root;
    if (parent.empty()) transcript.forked_from = meta["forked_from_id"].or_empty();
    if (!parent.empty()) transcript.agent_id = thread_;
    transcript.agent_type = meta["agent_role"].or_empty();
    transcript.branch = meta["git"]["branch"].or_empty();
    is_copy_ = !meta["forked_from_id"].or_empty().empty();
    own_from_ = meta["subagent_history_start_ordinal"].or_zero();
    note_folder(meta["cwd"].or_empty());
  }

  // A replay has new times, but its turns' ids are older than the thread's. Where turns have no
  // such ids, it is what was written at once.
  void follow_replay(std::string_view turn) {
    const std::optional<Timestamp> turn_born = birth_of_thread(turn);
    const std::optional<Timestamp> thread_born = birth_of_thread(thread_);
    if (turn_born && thread_born) {
      dates_turns_ = true;
      if (is_copy_ || replaying_) replaying_ = turn_born < thread_born;
    } else if (!dates_turns_ && time_ - begun_ > std::chrono::seconds(1)) {
      replaying_ = false;
    }
  }

  void read_record(JsonView record) {
    if (record["thread_id"].text().value_or(thread_) != thread_) return;
    if (!std::exchange(turn_has_records_, true)) {
      std::erase_if(transcript.requests, [&](const Transcript::Request& request) {
        return request.time >= turn_begun_ && request.id.starts_with(thread_);
      });
    }
    add_request({.id = std::string(record["response_id"].or_empty()),
                 .rate = {std::string(record["model"].text().value_or(model_))},
                 .tokens = codex_tokens(record["usage"])});
  }

  // It repeats a record, and is itself sent again unchanged.
  void read_count(JsonView info) {
    const std::optional<int64_t> total = info["total_token_usage"]["total_tokens"].integer();
    if (!total || std::exchange(total_, total) == total || turn_has_records_ || replaying_) return;
    add_request({.id = fmt::format("{} {}", thread_, *total),
                 .rate = {model_},
                 .tokens = codex_tokens(info["last_token_usage"])});
  }

  void read_event(JsonView event) {
    const std::string_view type = event["type"].or_empty();
    const JsonView item = event["item"];
    if (type == "task_started") {
      turn_has_records_ = false;
      turn_begun_ = time_;
      in_turn_ = true;
    } else if (type == "user_message" || item["type"].or_empty() == "UserMessage") {
      add_prompt(
          codex_text(item.is_null() ? event["message"] : item["content"]),
          in_turn_ && transcript.presumed_end && transcript.presumed_end->time > turn_begun_);
    } else if (type == "agent_message" || item["type"].or_empty() == "AgentMessage") {
      note_reply(codex_text(item.is_null() ? event["message"] : item["content"]));
    } else if (item["status"].or_empty() == "declined") {
      if (auto* call = finish_call(item["id"].or_empty(), false, {})) call->denied = true;
    } else if (const auto code = item["exit_code"].integer()) {
      finish_call(item["id"].or_empty(), code == 0, item["aggregated_output"].or_empty());
    } else if (type == "task_complete" || type == "turn_aborted") {
      note_reply(event["last_agent_message"].or_empty());
      end_turn(type == "turn_aborted"     ? "interrupted"
               : event["error"].is_null() ? "completed"
                                          : "failed");
      in_turn_ = false;
    }
  }

  void read_item(JsonView item) {
    const std::string_view type = item["type"].or_empty();
    const std::string_view id = item["call_id"].or_empty();
    if (type == "function_call")
      start_call(id, item["name"].or_empty(), parse_stored(item["arguments"].or_empty()));
    if (type == "custom_tool_call") start_call(id, item["name"].or_empty(), item["input"].copy());
    if (type == "local_shell_call") start_call(id, "local_shell", item["action"].copy());
    if (!type.ends_with("_call_output")) return;
    static const RE2 exited(R"((?m)^(?:Process exited with code|Exit code:) (-?\d+)$)");
    std::string output = codex_text(item["output"]);
    // Old versions wrapped it.
    const Json wrapped = output.starts_with(R"({"output":)") ? parse_stored(output) : Json();
    std::optional<int64_t> code = integer_at(at(wrapped, "metadata"), "exit_code");
    if (int64_t said = 0; !code && RE2::PartialMatch(output.substr(0, 200), exited, &said))
      code = said;
    finish_call(id, code ? std::optional(code == 0) : std::nullopt,
                wrapped.is_null() ? output : text_at(wrapped, "output"));
  }

  std::string thread_;
  std::string model_;
  Timestamp begun_;
  Timestamp turn_begun_;
  int64_t own_from_ = 0;  // An ordinal.
  std::optional<int64_t> total_;
  bool is_copy_ = false;
  bool replaying_ = false;
  bool dates_turns_ = false;
  bool in_turn_ = false;
  bool turn_has_records_ = false;
};

}  // namespace

TranscriptFormat codex_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .folders = [](const Path& own, const Path&) -> std::vector<Path> {
        return {own / "archived_sessions", own / "sessions"};
      },
      .is_transcript =
          [](const Path& relative) {
            const std::string name = relative.filename();
            return name.starts_with("rollout-") &&
                   (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"));
          },
      .side_file =
          [](const Path& file) {
            const bool archived = file.parent_path().filename() == "archived_sessions";
            return (file / (archived ? "../.." : "../../../../..") / "session_index.jsonl")
                .lexically_normal();
          },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<CodexReader>();
      },
  };
}

}  // namespace rollcall
