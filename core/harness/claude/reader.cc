// A transcript is ACCOUNT/projects/FOLDER/SESSION.jsonl, with its sub-agents' under SESSION/.
#include "core/harness/claude/reader.h"

#include "core/base/text.h"
#include "core/harness/claude/hooks.h"
#include "core/harness/claude/transcript.h"

namespace rollcall {
namespace {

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

class ClaudeReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    const std::string_view type = row["type"].or_empty();
    if (type == "custom-title") note_title(row["customTitle"].or_empty(), true);
    if (type == "ai-title") note_title(row["aiTitle"].or_empty(), false);
    if (type == "summary" && transcript.title.empty()) note_title(row["summary"].or_empty(), false);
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

  void note_place(JsonView row) {
    if (transcript.folders.empty()) transcript.agent_id = row["agentId"].or_empty();
    transcript.is_overhead = transcript.agent_id == "model-calls";
    // Old versions began a resumed conversation with its earlier rows, under their earlier id.
    if (const auto id = row["sessionId"].text()) transcript.session_id = *id;
    if (const auto branch = row["gitBranch"].text()) transcript.branch = *branch;
    note_folder(row["cwd"].or_empty());
  }

  void read_answer(JsonView row, bool aside) {
    const JsonView message = row["message"];
    if (message["model"].or_empty() == "<synthetic>") {
      if (row["isApiErrorMessage"].flag() == true && !aside) end_turn("failed");
      return;
    }
    Transcript::Request request =
        claude_request(message["id"].text().value_or(row["uuid"].or_empty()),
                       message["model"].or_empty(), message["usage"]);
    const std::string_view maker = row["requestSessionId"].text().value_or(transcript.session_id);
    request.inherited = maker != transcript.session_id;
    if (request.inherited) transcript.forked_from = maker;
    add_request(std::move(request));
    if (aside || !wants_entries) return;
    note_reply(claude_text(message["content"]));
    message["content"].for_each_item([&](JsonView block) {
      if (block["type"].or_empty() == "tool_use")
        start_call(block["id"].or_empty(), block["name"].or_empty(), block["input"].copy());
    });
    if (message["stop_reason"].or_empty() == "end_turn") end_turn("completed");
  }

  void read_input(JsonView row) {
    if (!wants_entries) return;
    const JsonView content = row["message"]["content"];
    bool is_result = false;
    content.for_each_item([&](JsonView block) {
      if (block["type"].or_empty() != "tool_result") return;
      is_result = true;
      read_result(block, row["toolUseResult"]);
    });
    if (is_result || row["isMeta"].flag() == true || row["isCompactSummary"].flag() == true) return;
    read_prompt(claude_text(content));
  }

  void read_result(JsonView block, JsonView details) {
    const std::string_view output = block["content"].or_empty();
    events::ToolFinished* call =
        finish_call(block["tool_use_id"].or_empty(), block["is_error"].flag() != true, output);
    if (!call) return;
    call->denied = call->ok == false && output.starts_with("The user doesn't want to proceed");
    // A task gets its id only once it has been made.
    for (events::Step& step : call->plan) step.id = details["task"]["id"].text().value_or(step.id);
  }

  void read_prompt(std::string_view text) {
    if (text.starts_with("[Request interrupted")) return end_turn("interrupted");
    // What a built-in command prints. That shows that the command was no prompt.
    if (text.starts_with("<local-command-")) {
      if (transcript.entries.size() == after_command_) transcript.entries.pop_back();
      after_command_.reset();
      return;
    }
    if (text.starts_with("<bash-") || text.starts_with("<system-reminder>")) return;
    if (!text.starts_with("<command-")) return add_prompt(without_editor_tags(text));
    const std::string_view name = trim(inside_tag(text, "command-name"));
    if (name.empty()) return;
    add_prompt(trim(fmt::format("{} {}", name, inside_tag(text, "command-args"))));
    after_command_ = transcript.entries.size();
  }

  void read_attachment(JsonView attachment) {
    const std::string_view type = attachment["type"].or_empty();
    if (type == "queued_command") add_prompt(claude_text(attachment["prompt"]), true);
    if (type != "model_call") return;
    const JsonView came = attachment["came"];
    add_request(
        claude_request(came["requestId"].or_empty(), came["model"].or_empty(), came["usage"]));
  }

  std::optional<size_t> after_command_;  // How many entries there were after a slash command.
};

}  // namespace

TranscriptFormat claude_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .folders = [](const Path& own, const Path& user_home) -> std::vector<Path> {
        if (own != user_home / ".claude") return {own / "projects"};
        return {own / "projects", user_home / ".config/claude/projects"};
      },
      .is_transcript =
          [](const Path& relative) {
            return relative.extension() == ".jsonl" &&
                   std::distance(relative.begin(), relative.end()) == 2;
          },
      .helpers = [](const Path& file,
                    const std::string&) { return file.parent_path() / file.stem() / "subagents"; },
      .side_file = [](const Path& file) { return Path(file).replace_extension(".meta.json"); },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<ClaudeReader>();
      },
      .process_file = [](const Path& own,
                         int64_t pid) { return own / "sessions" / fmt::format("{}.json", pid); },
  };
}

}  // namespace rollcall
