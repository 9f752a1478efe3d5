#include "core/harness/hook_call.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/harness/program.h"

namespace rollcall::hooks {
namespace {

void note_file(const Json& input, const char* op, events::Work& work) {
  for (const char* key : {"file_path", "filePath", "notebook_path", "absolute_path", "path"}) {
    if (!text_at(input, key).empty()) return work.files.push_back({text_at(input, key), op});
  }
}

// Harnesses borrow one another's tools, so a name means the same in all of them.
events::Work work_in(const Json& payload) {
  events::Work work{text_at(payload, "tool_name"), text_at(payload, "tool_use_id")};
  for (const Harness& harness : harnesses()) {
    const auto tool = std::ranges::find(harness.tools, work.tool, &HarnessTool::name);
    if (tool == harness.tools.end()) continue;
    tool->read(at(payload, "tool_input"), work);
    break;
  }
  return work;
}

// Each harness has a tool of its own for this, which takes a list of questions, or one message.
std::string question_in(const Json& payload) {
  const std::string& name = text_at(payload, "tool_name");
  const auto asks = [&](const Harness& harness) { return harness.question_tool == name; };
  if (name.empty() || std::ranges::none_of(harnesses(), asks)) return {};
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
  events::ToolStarted started{work_in(payload)};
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
  const events::Work work = work_in(payload);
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

void runs(const Json& input, events::Work& work) { work.command = command_in(input); }
void reads(const Json& input, events::Work& work) { note_file(input, "read", work); }
void writes(const Json& input, events::Work& work) { note_file(input, "write", work); }
void deletes(const Json& input, events::Work& work) { note_file(input, "delete", work); }

// With some models, Copilot CLI gives a patch under the name of its tool for edits.
void edits(const Json& input, events::Work& work) {
  if (input.is_string()) return applies_patch(input, work);
  note_file(input, "edit", work);
}

void applies_patch(const Json& input, events::Work& work) {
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

void plans(const Json& input, events::Work& work) {
  for (const Json& item : list_at(input, has(input, "plan") ? "plan" : "todos")) {
    const char* key = has(item, "step") ? "step" : has(item, "content") ? "content" : "description";
    work.plan.push_back({text_at(item, key), text_at(item, "status")});
  }
}

}  // namespace rollcall::hooks
