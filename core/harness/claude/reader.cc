// A transcript is ACCOUNT/projects/FOLDER/SESSION.jsonl, with its sub-agents' under SESSION/.
// Version 2.0 put theirs beside it.
#include "core/harness/claude/reader.h"

#include <unordered_set>

#include "core/base/text.h"
#include "core/harness/claude/hooks.h"

namespace rollcall {
namespace {

std::string_view inside_tag(std::string_view text, const std::string& tag) {
  const size_t start = text.find('<' + tag + '>');
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + tag.size() + 2);
  return text.substr(0, text.find("</" + tag));
}

// A message's content is a text, or a list of blocks.
std::string claude_text(JsonView content) {
  std::string text(content.or_empty());
  content.for_each_item([&](JsonView block) {
    const std::string_view piece = without_editor_tags(block["text"].or_empty());
    if (!piece.empty()) text.append(text.empty() ? "" : "\n").append(piece);
  });
  return text;
}

Transcript::Request claude_request(std::string_view id, std::string_view model, JsonView usage) {
  const int64_t written = usage["cache_creation_input_tokens"].or_zero();
  return {.id = std::string(id),
          .rate = {std::string(model), usage["speed"].or_empty() == "fast" ? "fast" : "",
                   usage["inference_geo"].or_empty() == "us" ? "us" : ""},
          .tokens = {
              usage["input_tokens"].or_zero(), usage["cache_read_input_tokens"].or_zero(), written,
              usage["output_tokens"].or_zero(),
              std::min(written, usage["cache_creation"]["ephemeral_1h_input_tokens"].or_zero())}};
}

// From the row of a call's result. `toolDenialKind` will not do: it is "user-rejected" even where
// nobody was there to be asked.
std::optional<events::Decided> claude_decision_in(JsonView row) {
  const JsonView told = row["permissionDecision"];
  const std::string_view decision = told["decision"].or_empty();
  if (decision != "accept" && decision != "reject") {
    // Esc at the dialog of an MCP call gives only the second.
    if (row["toolDenialByPerson"].flag() != true &&
        row["toolCallEnded"].text() != "stopped_before_run")
      return std::nullopt;
    return events::Decided{.allowed = false, .by_person = true};
  }
  events::Decided decided{.allowed = decision == "accept"};
  if (const auto source = told["source"].text()) {
    decided.by_person = source->starts_with("user_");
    decided.always = source == "user_permanent";
  }
  return decided;
}

// Versions up to 2.1.3 did. They named a conversation in whichever transcript was open later.
bool writes_summaries(std::string_view version) {
  std::vector<uint64_t> numbers;
  for (const std::string& part : split(version, '.'))
    numbers.push_back(parse_count(part).value_or(0));
  return !numbers.empty() && numbers <= std::vector<uint64_t>{2, 1, 3};
}

class ClaudeReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    const std::string_view type = row["type"].or_empty();
    if (type == "custom-title") note_title(row["customTitle"].or_empty(), true);
    if (type == "ai-title") note_title(row["aiTitle"].or_empty(), false);
    if (type == "summary") read_summary(row);
    if (const auto mode = row["permissionMode"].text()) {
      seen.mode = *mode;
      seen.bypass = mode == "bypassPermissions";
    }
    if (type != "user" && type != "assistant" && type != "system" && type != "attachment")
      return !type.empty();
    if (!note_time(row["timestamp"])) return false;
    note_place(row);
    // Old versions wrote sub-agents' rows among their parent's.
    const bool aside = row["isSidechain"].flag() == true && transcript.agent_id.empty();
    if (type == "assistant") read_answer(row, aside);
    if (type == "user" && !aside) read_input(row);
    if (type == "attachment") read_attachment(row["attachment"]);
    if (row["subtype"].or_empty() == "compact_boundary")
      add(events::Compacted{shorten(row["compactMetadata"]["trigger"].or_empty(), 64)});
    return true;
  }

  void read_side_file(std::string_view text) override {
    const JsonView meta = JsonView::parse(text);
    note_title(meta["description"].or_empty(), false);
    transcript.agent_type = meta["agentType"].or_empty();
  }

  void read_process_file(std::string_view text) override {
    const JsonView process = JsonView::parse(text);
    if (process["sessionId"].or_empty() != transcript.session_id) return;
    if (process["nameSource"].or_empty() == "user") note_title(process["name"].or_empty(), true);
    const Timestamp since(Duration(process["statusUpdatedAt"].integer().value_or(0)));
    const std::string_view status = process["status"].or_empty();
    if (status == "busy") seen.note_state(InstanceState::kWorking, since);
    if (status == "waiting") seen.note_state(InstanceState::kWaiting, since);
    if (status != "idle") return;
    seen.note_state(InstanceState::kIdle, since);
    seen.quiet_at = since;
  }

  bool wants_shared_records() const override {
    return transcript.title.empty() && transcript.agent_id.empty() &&
           writes_summaries(transcript.version);
  }

  // A summary is of the conversation that has the row that it names.
  void finish() override {
    std::string own;
    for (const auto& [last_row, summary] : summaries_) {
      if (rows_.contains(last_row)) own = summary;
    }
    transcript.holds_other_titles = own.empty() && !summaries_.empty();
    if (transcript.title.empty()) note_title(own, false);
  }

  static size_t hash_of_id(JsonView id) { return std::hash<std::string_view>()(id.or_empty()); }

  void read_summary(JsonView row) {
    if (keeps == Keeps::kAll)
      summaries_.emplace_back(hash_of_id(row["leafUuid"]), row["summary"].or_empty());
  }

  void note_place(JsonView row) {
    if (!has_rows_) transcript.agent_id = row["agentId"].or_empty();
    has_rows_ = true;
    transcript.is_overhead |= transcript.agent_id == "model-calls";
    // Old versions began a resumed conversation with its earlier rows, under their earlier id.
    if (const auto id = row["sessionId"].text()) transcript.session_id = *id;
    if (const auto branch = row["gitBranch"].text()) transcript.branch = *branch;
    if (const auto start = row["entrypoint"].text()) transcript.is_one_shot = start == "sdk-cli";
    if (const auto version = row["version"].text(); version && version != transcript.version) {
      transcript.version = *version;
      may_be_summed_up_ = writes_summaries(*version);
    }
    if (keeps == Keeps::kAll && (may_be_summed_up_ || !summaries_.empty()))
      rows_.insert(hash_of_id(row["uuid"]));
    note_folder(row["cwd"].or_empty());
  }

  void read_answer(JsonView row, bool aside) {
    const JsonView message = row["message"];
    if (message["model"].or_empty() == "<synthetic>") {
      if (row["isApiErrorMessage"].flag() == true && !aside)
        end_turn("failed", claude_text(message["content"]));
      return;
    }
    read_usage(row, message);
    if (aside) return;
    note_reply(reads_work() ? claude_text(message["content"]) : "");
    message["content"].for_each_item([&](JsonView block) {
      if (reads_work() && block["type"].or_empty() == "tool_use")
        start_call(block["id"].or_empty(), block["name"].or_empty(), block["input"].copy());
    });
    if (message["stop_reason"].or_empty() == "end_turn") end_turn("completed");
  }

  // An answer is a row for each of its blocks, and each has the count so far.
  void read_usage(JsonView row, JsonView message) {
    const std::string_view id = message["id"].text().value_or(row["uuid"].or_empty());
    const std::string_view maker = row["requestSessionId"].text().value_or(transcript.session_id);
    const bool inherited = maker != transcript.session_id;
    if (inherited) transcript.forked_from = maker;
    Transcript::Request own = claude_request(id, message["model"].or_empty(), message["usage"]);
    own.inherited = inherited;
    add_request(std::move(own));
    // Once it says why it stopped, its count is final.
    transcript.unfinished_request = message["stop_reason"].is_null() ? id : "";
    // Its totals leave out what it asked of an advisor.
    int place = 0;
    message["usage"]["iterations"].for_each_item([&](JsonView step) {
      if (step["type"].or_empty() != "advisor_message") return;
      Transcript::Request advice =
          claude_request(fmt::format("{} advisor {}", id, ++place), step["model"].or_empty(), step);
      advice.inherited = inherited;
      advice.is_aside = true;
      add_request(std::move(advice));
    });
  }

  void read_input(JsonView row) {
    const JsonView content = row["message"]["content"];
    bool is_result = false;
    content.for_each_item([&](JsonView block) {
      if (block["type"].or_empty() != "tool_result") return;
      is_result = true;
      read_result(block, row);
    });
    if (is_result) return;
    const std::string text = claude_text(content);
    note_stopped_agent(text);
    if (row["isMeta"].flag() != true && row["isCompactSummary"].flag() != true) read_prompt(text);
  }

  void read_result(JsonView block, JsonView row) {
    const std::string_view id = block["tool_use_id"].or_empty();
    const std::string_view output = block["content"].or_empty();
    const bool has_failed = block["is_error"].flag() == true;
    const std::optional<events::Decided> decided = claude_decision_in(row);
    if (decided) add_decision(id, *decided);
    events::ToolFinished* call = finish_call(id, !has_failed, output);
    if (!call) return;
    call->denied = decided ? !decided->allowed
                           : has_failed && output.starts_with("The user doesn't want to proceed");
    const JsonView details = row["toolUseResult"];
    // A task gets its id only once it has been made.
    for (events::Step& step : call->plan) step.id = details["task"]["id"].text().value_or(step.id);
  }

  // A sub-agent that is stopped fires no hook.
  void note_stopped_agent(std::string_view text) {
    if (text.starts_with("<task-notification>") && inside_tag(text, "status") == "killed")
      seen.stopped_agents.emplace_back(inside_tag(text, "task-id"));
  }

  void read_prompt(std::string_view text) {
    // Version 2.0 began each sub-agent like this at its start, to fill the cache.
    transcript.is_overhead |=
        text == "Warmup" && !transcript.agent_id.empty() && transcript.requests.empty();
    if (text.starts_with("[Request interrupted")) {
      seen.note_state(InstanceState::kIdle, time_, "interrupted");
      return end_turn("interrupted");
    }
    // What a built-in command prints. That shows that the command was no prompt.
    if (text.starts_with("<local-command-")) {
      if (entries_so_far() == after_command_) transcript.entries.pop_back();
      after_command_.reset();
      return;
    }
    if (text.starts_with("<bash-")) return;
    if (!text.starts_with("<command-")) return add_prompt(without_editor_tags(text));
    const std::string_view name = trim(inside_tag(text, "command-name"));
    if (name.empty() || keeps == Keeps::kNone || keeps == Keeps::kWords) return;
    add_prompt(trim(fmt::format("{} {}", name, inside_tag(text, "command-args"))));
    after_command_ = entries_so_far();
  }

  void read_attachment(JsonView attachment) {
    const std::string_view type = attachment["type"].or_empty();
    if (type == "queued_command")
      add_prompt(without_editor_tags(claude_text(attachment["prompt"])), true);
    if (type != "model_call") return;
    const JsonView came = attachment["came"];
    add_request(
        claude_request(came["requestId"].or_empty(), came["model"].or_empty(), came["usage"]));
  }

  std::optional<size_t> after_command_;  // How many entries there were after a slash command.
  bool has_rows_ = false;
  bool may_be_summed_up_ = false;
  std::vector<std::pair<size_t, std::string>> summaries_;  // With the row that each ends at.
  std::unordered_set<size_t> rows_;
};

}  // namespace

TranscriptFormat claude_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .places =
          [](const Path& own, const Path& user_home, Variables variable) {
            std::vector<Path> places = {own / "projects"};
            const Path moved = variable("XDG_CONFIG_HOME");
            if (own == user_home / ".claude")
              places.push_back((moved.empty() ? user_home / ".config" : moved) / "claude/projects");
            return places;
          },
      .depth = 2,
      .is_transcript =
          [](const Path& relative) {
            return relative.extension() == ".jsonl" &&
                   std::distance(relative.begin(), relative.end()) == 2;
          },
      .helpers = [](const Path& file,
                    const std::string&) { return file.parent_path() / file.stem() / "subagents"; },
      .side_file = [](const Path& file) { return Path(file).replace_extension(".meta.json"); },
      .shared_records = R"({"type":"summary")",
      .account_of = [](const Path& file) { return file.parent_path().parent_path().parent_path(); },
      .process_file = [](const Path& own,
                         int64_t pid) { return own / "sessions" / fmt::format("{}.json", pid); },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<ClaudeReader>();
      },
  };
}

}  // namespace rollcall
