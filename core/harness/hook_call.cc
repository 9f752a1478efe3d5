#include "core/harness/hook_call.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/base/urls.h"
#include "core/harness/arguments.h"
#include "core/harness/program.h"

namespace rollcall::hooks {
namespace {

void note_file(const Json& input, const char* op, events::ToolStarted& work) {
  for (const char* key : {"file_path", "filePath", "notebook_path", "absolute_path", "path"}) {
    if (!text_at(input, key).empty()) return work.files.push_back({text_at(input, key), op});
  }
}

// Harnesses borrow one another's tools, so a name means the same in all of them.
const HarnessTool* tool_named(std::string_view name) {
  for (const Harness& harness : harnesses()) {
    const auto tool = std::ranges::find(harness.tools, name, &HarnessTool::name);
    if (tool != harness.tools.end()) return &*tool;
  }
  return nullptr;
}

events::ToolStarted work_in(const Json& payload) {
  events::ToolStarted work{{text_at(payload, "tool_name"), text_at(payload, "tool_use_id")}};
  if (const HarnessTool* tool = tool_named(work.tool)) tool->read(at(payload, "tool_input"), work);
  return work;
}

void note_mcp_call(const Json& payload, events::ToolStarted& call) {
  constexpr std::string_view kPrefix = "mcp__";
  const bool has_prefix = call.tool.starts_with(kPrefix);
  if (!has_prefix && (!has(payload, "mcp_server") || tool_named(call.tool))) return;
  call.server = text_at(at(payload, "mcp_server"), "name");
  if (call.server.empty() && has_prefix) {
    const std::string rest = call.tool.substr(kPrefix.size());
    call.server = rest.substr(0, rest.find("__"));
  }
  const bool is_ours = call.server == "rollcall" || call.tool.starts_with("rollcall-mcp_meta_") ||
                       call.tool.starts_with("rollcall_mcp_meta_");
  if (is_ours) {
    call.server = "rollcall";
  } else if (has(payload, "tool_input")) {
    call.arguments = arguments_as_text(at(payload, "tool_input"));
  }
}

bool is_question_tool(std::string_view name) {
  const auto asks = [&](const Harness& harness) { return harness.question_tool == name; };
  return !name.empty() && std::ranges::any_of(harnesses(), asks);
}

void add_texts_in(const Json& value, std::vector<std::string>& texts) {
  if (value.is_string()) texts.push_back(value);
  if (!value.is_structured()) return;
  for (const Json& inner : value) add_texts_in(inner, texts);
}

// Each harness has a tool of its own for this, which takes a list of questions, or one message.
std::string question_in(const Json& payload) {
  if (!is_question_tool(text_at(payload, "tool_name"))) return {};
  std::vector<std::string> questions;
  for (const Json& one : list_at(at(payload, "tool_input"), "questions"))
    questions.push_back(text_at(one, "question"));
  return questions.empty() ? text_at(at(payload, "tool_input"), "message") : join(questions, " ");
}

}  // namespace

HookCall start(const std::string& cause) {
  HookCall call{.kind = HookCall::Kind::kStart, .cause = cause.empty() ? "startup" : cause};
  // Compaction may come in the middle of a turn.
  if (cause != "compact") call.state = InstanceState::kIdle;
  return call;
}

HookCall end(const std::string& reason) { return {.kind = HookCall::Kind::kEnd, .reason = reason}; }

HookCall prompt(std::string_view text) {
  const bool automatic = text.starts_with("<task-notification>") || text.starts_with(kCarryOn);
  return {.event = events::Prompt{std::string(text), count_chars(text), automatic}};
}

HookCall turn_ended(std::string outcome, std::string reply) {
  return {.event = events::TurnEnded{std::move(outcome), std::move(reply)}};
}

HookCall turn_failed(std::string failure) {
  return {.event = events::TurnEnded{.outcome = "failed", .failure = std::move(failure)}};
}

HookCall tool_started(const Json& payload) {
  if (!question_in(payload).empty()) return input_requested("question", payload);
  events::ToolStarted started = work_in(payload);
  started.mode = text_at(payload, "permission_mode");
  started.bypass = started.mode == "bypassPermissions";
  note_mcp_call(payload, started);
  started.plan.clear();  // It counts once the call has succeeded.
  return {.event = std::move(started)};
}

HookCall tool_finished(const Json& payload, std::optional<bool> ok) {
  events::ToolFinished finished{work_in(payload)};
  finished.ok = ok;
  if (ok == false) finished.plan.clear();
  const Json& duration = at(payload, has(payload, "duration_ms") ? "duration_ms" : "duration");
  if (duration.is_number() && duration >= 0 && duration < 1e12)
    finished.duration_ms = duration.get<int64_t>();
  return {.event = std::move(finished)};
}

HookCall input_requested(std::string reason, const Json& payload) {
  const events::ToolStarted work = work_in(payload);
  const std::string question = question_in(payload);
  if (!question.empty()) reason = "question";
  return {.event = events::InputRequested{std::move(reason), work.tool, work.command, question}};
}

HookCall taking_messages(HookCall call) {
  call.take_messages = true;
  return call;
}

HarnessFacts conversation_in(const Json& payload) {
  return {.session_id = text_at(payload, "session_id"),
          .cwd = text_at(payload, "cwd"),
          .transcript_path = text_at(payload, "transcript_path")};
}

std::optional<HookCall> in_conversation(std::optional<HookCall> call, HarnessFacts conversation) {
  if (call) call->conversation = std::move(conversation);
  return call;
}

std::string command_in(const Json& input) {
  const Json& command = has(input, "command") ? at(input, "command") : at(input, "cmd");
  if (command.is_string()) return command;
  std::vector<std::string> words;
  for (const Json& word : command) {
    if (word.is_string()) words.push_back(shell_quote(word.get<std::string>()));
  }
  return join(words, " ");
}

// Codex and Gemini CLI give JSON, Copilot CLI a sentence, and the others "QUESTION"="ANSWER" pairs.
std::string answer_in(std::string_view tool, std::string_view output) {
  constexpr std::string_view kSentence = "User responded:";
  constexpr std::string_view kEquals = R"("=")";
  if (!is_question_tool(tool)) return {};
  if (output.starts_with(kSentence)) return std::string(trim(output.substr(kSentence.size())));
  std::vector<std::string> answers;
  add_texts_in(at(parse_stored(output), "answers"), answers);
  if (!answers.empty()) return join(answers, "; ");
  for (size_t at = output.find(kEquals); at != std::string_view::npos; at = output.find(kEquals)) {
    output.remove_prefix(at + kEquals.size());
    const bool is_last = output.find(kEquals) == std::string_view::npos;
    answers.emplace_back(output.substr(0, is_last ? output.rfind('"') : output.find(R"(", ")")));
  }
  return join(answers, "; ");
}

void runs(const Json& input, events::ToolStarted& work) { work.command = command_in(input); }
void reads(const Json& input, events::ToolStarted& work) { note_file(input, "read", work); }
void writes(const Json& input, events::ToolStarted& work) { note_file(input, "write", work); }
void deletes(const Json& input, events::ToolStarted& work) { note_file(input, "delete", work); }

// With some models, Copilot CLI gives a patch under the name of its tool for edits.
void edits(const Json& input, events::ToolStarted& work) {
  if (input.is_string()) return applies_patch(input, work);
  note_file(input, "edit", work);
}

void applies_patch(const Json& input, events::ToolStarted& work) {
  constexpr auto kMarks =
      std::to_array<std::pair<std::string_view, const char*>>({{"*** Add File: ", "write"},
                                                               {"*** Update File: ", "edit"},
                                                               {"*** Delete File: ", "delete"},
                                                               {"*** Move to: ", "write"}});
  const std::string patch = input.is_string()         ? input.get<std::string>()
                            : has(input, "patchText") ? text_at(input, "patchText")
                                                      : command_in(input);
  for (const std::string& line : split(patch, '\n')) {
    for (const auto& [mark, op] : kMarks) {
      if (line.starts_with(mark)) work.files.push_back({line.substr(mark.size()), op});
    }
  }
}

void plans(const Json& input, events::ToolStarted& work) {
  for (const Json& item : list_at(input, has(input, "plan") ? "plan" : "todos")) {
    const char* key = has(item, "step") ? "step" : has(item, "content") ? "content" : "description";
    work.plan.push_back({text_at(item, key), text_at(item, "status")});
  }
}

// Gemini CLI's takes a request in words, with its URLs anywhere among them.
void fetches(const Json& input, events::ToolStarted& work) {
  work.url =
      has(input, "url") ? text_at(input, "url") : join(urls_in(text_at(input, "prompt")), " ");
}

void searches(const Json& input, events::ToolStarted& work) {
  work.query = text_at(input, "query");
  work.url = text_at(input, "url");  // Codex opens pages with the same tool.
}

bool is_web_tool(std::string_view name) {
  const HarnessTool* tool = tool_named(name);
  return tool && (tool->read == fetches || tool->read == searches);
}

}  // namespace rollcall::hooks
