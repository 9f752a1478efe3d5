// A transcript is ACCOUNT/sessions/YEAR/MONTH/DAY/rollout-TIME-THREAD.jsonl, a sub-agent's too.
//
// In code mode the model's only call is `exec`, which holds a script. What the script does is told
// by items, whose ids are those of no call.
#include "core/harness/codex/reader.h"

#include <charconv>
#include <unordered_set>

#include <re2/re2.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

struct ApiError {
  std::string message;
};
BOOST_DESCRIBE_STRUCT(ApiError, (), (message))

struct ApiRefusal {
  ApiError error;
};
BOOST_DESCRIBE_STRUCT(ApiRefusal, (), (error))

constexpr std::string_view kEditorHeading = "# Context from my IDE setup";

events::Tokens codex_tokens(JsonView usage) {
  return tokens_with_cache(usage["input_tokens"].or_zero(), usage["cached_input_tokens"].or_zero(),
                           usage["cache_write_input_tokens"].or_zero(),
                           usage["output_tokens"].or_zero());
}

std::string codex_text(JsonView content) {
  std::string text(content.or_empty());
  content.for_each_item([&](JsonView part) { text += part["text"].or_empty(); });
  return text;
}

// As the model wrote it, without the shell that it was given to.
Json command_of_item(JsonView item) {
  const Json words = item["command"].copy();
  const bool is_in_shell =
      words.is_array() && words.size() == 3 && (words[1] == "-lc" || words[1] == "-c");
  return {{"command", is_in_shell ? words[2] : words}};
}

// The lines of a patch that would name the same files.
Json patch_of_item(JsonView item) {
  std::string patch;
  item["changes"].for_each_field([&](std::string_view path, JsonView change) {
    const std::string_view kind = change["type"].or_empty();
    patch += fmt::format("*** {} File: {}\n",
                         kind == "add"      ? "Add"
                         : kind == "delete" ? "Delete"
                                            : "Update",
                         path);
    if (const auto moved = change["move_path"].text())
      patch += fmt::format("*** Move to: {}\n", *moved);
  });
  return patch;
}

std::string only_command_of(std::string_view script) {
  static const RE2 command(
      R"re(tools\.exec_command\(\{\s*"?cmd"?:\s*("(?:[^"\\]|\\.)*")\s*[,}])re");
  std::string quoted;
  if (script.find("tools.") != script.rfind("tools.") ||
      !RE2::PartialMatch(re2::StringPiece(script.data(), script.size()), command, &quoted))
    return {};
  const Json text = parse_stored(quoted);
  return text.is_string() ? text.get<std::string>() : "";
}

Json search_of_item(JsonView item) {
  const JsonView action = item["action"];
  if (const auto url = action["url"].text()) return {{"url", *url}};
  std::vector<std::string> queries;
  codec::read(action["queries"], queries);
  if (queries.empty())
    queries.emplace_back(action["query"].text().value_or(item["query"].or_empty()));
  return {{"query", join(queries, "; ")}};
}

bool is_cancelled_mcp_call(JsonView item) {
  const std::string_view message = item["error"]["message"].or_empty();
  return message == "user cancelled MCP tool call" || message == "user rejected MCP tool call";
}

// As hooks give it.
std::string name_with_server(JsonView call) {
  const std::string_view space = call["namespace"].or_empty();
  const std::string_view name = call["name"].or_empty();
  if (!space.starts_with("mcp__")) return std::string(name);
  return fmt::format("{}{}{}", space, space.ends_with("__") ? "" : "__", name);
}

std::filesystem::path codex_account_of(const std::filesystem::path& file) {
  const std::filesystem::path folder = file.parent_path();
  if (folder.filename() == "archived_sessions") return folder.parent_path();
  return folder.parent_path().parent_path().parent_path().parent_path();
}

class CodexReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    const std::string_view type = row["type"].or_empty();
    if (type.empty() || !note_time(row["timestamp"])) return false;
    const JsonView payload = row["payload"];
    if (type == "session_meta") read_meta(payload);
    follow_replay(payload["turn_id"].or_empty());
    if (type == "turn_context") read_context(payload);
    if (payload["type"].or_empty() == "thread_settings_applied") {
      const std::string_view tier = payload["thread_settings"]["service_tier"].or_empty();
      rate_.speed = tier == "priority" || tier == "fast" ? "fast" : "";
    }
    if (payload["type"].or_empty() == "token_count") read_count(payload["info"]);
    if (replaying_ || row["ordinal"].integer().value_or(own_from_) < own_from_) return true;
    if (type == "turn_context") note_folder(payload["cwd"].or_empty());
    if (type == "token_usage_record") read_record(payload);
    if (type == "event_msg") read_event(payload);
    if (payload["type"].or_empty() == "token_count") read_limits(payload["rate_limits"]);
    if (type == "response_item" && reads_work()) read_call(payload);
    if (type == "compacted") add(events::Compacted());
    return true;
  }

  // Every thread's names, a line each. They do not say who gave them.
  void read_side_file(std::string_view text) override {
    const std::string& thread = thread_.empty() ? transcript.session_id : thread_;
    while (!text.empty() && !thread.empty()) {
      const std::string_view line = take_line(text);
      if (line.find(thread) == std::string_view::npos) continue;
      note_title(without_editor_preamble(JsonView::parse(line)["thread_name"].or_empty()), false);
    }
  }

  void finish() override { add_untold_scripts(); }

  // Any after the first is the parent's, and begins a replay of that.
  void read_meta(JsonView meta) {
    if (!thread_.empty()) {
      replaying_ |= meta["id"].or_empty() != thread_;
      return;
    }
    thread_ = meta["id"].or_empty();
    begun_ = time_;
    // The file is made only at the first prompt.
    transcript.begun = read_time(meta["timestamp"].or_empty()).value_or(time_);
    transcript.version = meta["cli_version"].or_empty();
    transcript.is_one_shot = meta["source"].or_empty() == "exec";
    transcript.is_internal =
        !meta["source"]["subagent"].is_null() || !meta["source"]["internal"].is_null();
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

  // Its mode has no one name. It is what the sandbox lets through, and when leave is asked of whom.
  void read_context(JsonView context) {
    rate_.model = context["model"].or_empty();
    const JsonView policy = context["approval_policy"];
    const std::string_view reviewer = context["approvals_reviewer"].text().value_or("user");
    const JsonView sandbox = context["sandbox_policy"];
    std::vector<std::string> words = {
        std::string(sandbox["type"].text().value_or(sandbox["mode"].or_empty())),
        std::string(policy.is_object() ? "granular" : policy.or_empty()),
        std::string(reviewer == "user" ? "" : reviewer)};
    std::erase(words, "");
    seen.mode = join(words, ", ");
    seen.bypass = policy.text() == "never";
    asks_a_person_ = !seen.bypass && reviewer == "user" && !transcript.is_one_shot;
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
    if (!turn_has_records_) {
      turn_has_records_ = true;
      std::erase_if(transcript.requests, [&](const Transcript::Request& request) {
        return request.time >= turn_begun_ && request.id.starts_with(thread_);
      });
    }
    add_request({.id = std::string(record["response_id"].or_empty()),
                 .rate = {std::string(record["model"].text().value_or(rate_.model)), rate_.speed},
                 .tokens = codex_tokens(record["usage"])});
  }

  // It repeats a record, and is itself sent again unchanged.
  void read_count(JsonView info) {
    seen.note_context(info["last_token_usage"]["total_tokens"].or_zero(),
                      info["model_context_window"].or_zero());
    const std::optional<int64_t> total = info["total_token_usage"]["total_tokens"].integer();
    if (!total || total_ == total) return;
    total_ = total;
    if (turn_has_records_ || replaying_) return;
    add_request({.id = fmt::format("{} {}", thread_, *total),
                 .rate = rate_,
                 .tokens = codex_tokens(info["last_token_usage"])});
  }

  // Some models have limits of their own, under another id.
  void read_limits(JsonView limits) {
    if (limits.is_null() || limits["limit_id"].text().value_or("codex") != "codex") return;
    seen.limits.windows.clear();
    for (const JsonView window : {limits["primary"], limits["secondary"]}) {
      if (window.is_null()) continue;
      codec::read(window, seen.limits.windows.emplace_back());
    }
  }

  void read_event(JsonView event) {
    const std::string_view type = event["type"].or_empty();
    const JsonView item = event["item"];
    if (type == "task_started") {
      add_untold_scripts();
      turn_has_records_ = false;
      turn_begun_ = time_;
      in_turn_ = true;
    } else if (type == "user_message" || item["type"].or_empty() == "UserMessage") {
      const std::string text = codex_text(item.is_null() ? event["message"] : item["content"]);
      add_prompt(without_editor_preamble(text), in_turn_ && transcript.presumed_end &&
                                                    transcript.presumed_end->time > turn_begun_);
    } else if (type == "agent_message" || item["type"].or_empty() == "AgentMessage") {
      note_reply(codex_text(item.is_null() ? event["message"] : item["content"]));
    } else if (type == "item_completed") {
      read_item(item, event["started_at_ms"].integer());
    } else if (type == "task_complete" || type == "turn_aborted") {
      read_end(type == "turn_aborted", event);
    }
  }

  void read_end(bool is_aborted, JsonView event) {
    const char* outcome = is_aborted                 ? "interrupted"
                          : event["error"].is_null() ? "completed"
                                                     : "failed";
    std::string failure(event["error"]["message"].or_empty());
    // It may be the whole body of the API's answer.
    if (std::string inner = decode<ApiRefusal>(failure).error.message; !inner.empty())
      failure = std::move(inner);
    if (is_aborted) seen.note_state(InstanceState::kIdle, time_, outcome);
    // An error of the API fires no hook.
    if (outcome == std::string_view("failed")) seen.note_failure(time_, failure);
    add_untold_scripts();
    note_reply(event["last_agent_message"].or_empty());
    end_turn(outcome, failure);
    in_turn_ = false;
  }

  // The end of a call of the model's own, or the whole of one that a script made.
  void read_item(JsonView item, std::optional<int64_t> started_ms) {
    const std::string_view id = item["id"].or_empty();
    const std::string_view status = item["status"].or_empty();
    const bool is_scripted =
        reads_work() && !calls_.contains(hash_of_call(id)) && start_scripted_call(item, started_ms);
    has_items_ = true;
    if (item["type"].or_empty() == "WebSearch") {
      add_remote_call(id, "web_search", search_of_item(item));
    } else if (status == "declined" || is_cancelled_mcp_call(item)) {
      deny_call(id, asks_a_person_);
    } else if (const auto code = item["exit_code"].integer()) {
      finish_call(id, code == 0, item["aggregated_output"].or_empty());
    } else if (is_scripted || item["type"].or_empty() == "FileChange" ||
               item["type"].or_empty() == "McpToolCall") {
      finish_call(id, status == "completed", {});
    }
  }

  // Under the name that hooks give it. False if the item is of no call.
  bool start_scripted_call(JsonView item, std::optional<int64_t> started_ms) {
    const std::string_view type = item["type"].or_empty();
    const std::string_view id = item["id"].or_empty();
    const Timestamp ended = time_;
    if (started_ms > 0) time_ = std::min(ended, Timestamp(Duration(*started_ms)));
    bool is_call = true;
    if (type == "CommandExecution" && item["source"].or_empty() != "user_shell") {
      start_call(id, "Bash", command_of_item(item));
    } else if (type == "FileChange") {
      start_call(id, "apply_patch", patch_of_item(item));
    } else if (type == "McpToolCall") {
      start_call(id, fmt::format("mcp__{}__{}", item["server"].or_empty(), item["tool"].or_empty()),
                 item["arguments"].copy());
    } else {
      is_call = false;
    }
    // It is of the last script that had begun by then.
    const auto script = std::ranges::find_if(scripts_.rbegin(), scripts_.rend(),
                                             [&](const Script& one) { return one.begun <= time_; });
    if (is_call && script != scripts_.rend()) script->is_told = true;
    time_ = ended;
    return is_call;
  }

  void read_call(JsonView call) {
    const std::string_view type = call["type"].or_empty();
    const std::string_view name = call["name"].or_empty();
    const std::string_view id = call["call_id"].or_empty();
    if (type.ends_with("_call")) calls_.insert(hash_of_call(id));
    if (type == "custom_tool_call" && name == "exec") {
      scripts_.push_back({std::string(id), time_, only_command_of(call["input"].or_empty())});
      note_call_ahead();
    } else if (type == "custom_tool_call") {
      start_call(id, name, call["input"].copy());
    } else if (type == "function_call" && (name != "wait" || scripts_.empty())) {
      start_call(id, name_with_server(call), parse_stored(call["arguments"].or_empty()));
    } else if (type == "local_shell_call") {
      start_call(id, "local_shell", call["action"].copy());
    } else if (type.ends_with("_call_output")) {
      const auto script = std::ranges::find(scripts_, id, &Script::id);
      if (script != scripts_.end()) end_script(*script, call["output"]);
      read_output(id, codex_text(call["output"]));
    }
  }

  void read_output(std::string_view id, const std::string& output) {
    static const RE2 exited(R"((?m)^(?:Process exited with code|Exit code:) (-?\d+)$)");
    // Old versions wrapped it.
    const Json wrapped = output.starts_with(R"({"output":)") ? parse_stored(output) : Json();
    std::optional<int64_t> code = integer_at(at(wrapped, "metadata"), "exit_code");
    if (int64_t said = 0; !code && RE2::PartialMatch(output.substr(0, 200), exited, &said))
      code = said;
    // Its item will tell how it ends.
    if (has_items_ && !code &&
        output.substr(0, 200).find("\nProcess running with session") != std::string::npos)
      return;
    finish_call(id, code ? std::optional(code == 0) : std::nullopt,
                wrapped.is_null() ? output : text_at(wrapped, "output"));
  }

  // A script that no item tells of is a call itself, so that it does not go unseen.
  void add_untold_scripts() {
    const Timestamp now = time_;
    const std::optional<Transcript::Entry> end = std::exchange(transcript.presumed_end, {});
    for (const Script& script : std::exchange(scripts_, {})) {
      if (script.is_told) continue;
      time_ = script.begun;
      start_call(script.id, "exec", {});
      time_ = script.ended.value_or(time_);
      if (script.ended) finish_call(script.id, std::nullopt, {});
    }
    time_ = now;
    if (end) transcript.presumed_end = end;  // What was said after them is still the reply.
  }

  static size_t hash_of_call(std::string_view id) { return std::hash<std::string_view>()(id); }

  struct Script {
    std::string id;
    Timestamp begun;
    std::string command;  // If it runs just one, and spells that out.
    std::optional<Timestamp> ended;
    bool is_told = false;
  };

  // A command that the sandbox blocks has no item. Its result is known if the script printed it.
  void end_script(Script& script, JsonView output) {
    static const RE2 failed(R"(\n\{"chunk_id":"\w+",(?:"\w+":[-.e\d]+,)*"exit_code":-?[1-9])");
    script.ended = time_;
    if (script.is_told || script.command.empty() || !RE2::PartialMatch(codex_text(output), failed))
      return;
    script.is_told = true;
    time_ = script.begun;
    start_call({}, "Bash", {{"command", script.command}});
    time_ = *script.ended;
    finish_call({}, false, {});
  }

  std::string thread_;
  events::Rate rate_;
  Timestamp begun_;
  Timestamp turn_begun_;
  int64_t own_from_ = 0;  // An ordinal.
  std::optional<int64_t> total_;
  std::unordered_set<size_t> calls_;  // The model's own.
  std::vector<Script> scripts_;       // Of this turn.
  bool is_copy_ = false;
  bool asks_a_person_ = false;
  bool has_items_ = false;
  bool replaying_ = false;
  bool dates_turns_ = false;
  bool in_turn_ = false;
  bool turn_has_records_ = false;
};

}  // namespace

std::optional<Timestamp> birth_of_thread(std::string_view id) {
  if (id.size() != 36 || id[14] != '7') return std::nullopt;
  const std::string digits = fmt::format("{}{}", id.substr(0, 8), id.substr(9, 4));
  int64_t milliseconds = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), milliseconds, 16);
  return Timestamp(Duration(milliseconds));
}

// The last heading counts, since a selection may hold one too.
std::string_view without_editor_preamble(std::string_view prompt) {
  constexpr std::string_view kRequestHeading = "## My request for Codex:";
  if (!trim(prompt).starts_with("# ")) return prompt;
  const size_t heading = prompt.rfind(kRequestHeading);
  if (heading != std::string_view::npos)
    return trim(prompt.substr(heading + kRequestHeading.size()));
  return trim(prompt).starts_with(kEditorHeading) ? "" : prompt;  // It was cut before the request.
}

TranscriptFormat codex_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .places = [](const Path& own, const Path&, Variables) -> std::vector<Path> {
        return {own / "archived_sessions", own / "sessions"};
      },
      .depth = 4,
      .is_transcript =
          [](const Path& relative) {
            const std::string name = relative.filename();
            return name.starts_with("rollout-") &&
                   (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"));
          },
      .old_form = [](const Path& relative) -> std::string_view {
        const bool is_old =
            relative.filename().string().starts_with("rollout-") && relative.extension() == ".json";
        return is_old ? "a JSON file of Codex's first versions" : "";
      },
      .side_file = [](const Path& file) { return codex_account_of(file) / "session_index.jsonl"; },
      .account_of = codex_account_of,
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<CodexReader>();
      },
      .attachment_mark = kEditorHeading.substr(2),
  };
}

}  // namespace rollcall
