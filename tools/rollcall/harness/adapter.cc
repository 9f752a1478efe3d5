#include "tools/rollcall/harness/adapter.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/events/line.h"
#include "core/harness/program.h"

namespace rollcall {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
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

Json files_in_patch(std::string_view patch) {
  constexpr auto kMarks =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"*** Add File: ", "write"},
                                                                    {"*** Update File: ", "edit"},
                                                                    {"*** Delete File: ", "delete"},
                                                                    {"*** Move to: ", "write"}});
  Json files = Json::array();
  for (const std::string& line : split(patch, '\n')) {
    for (const auto& [mark, op] : kMarks) {
      if (line.starts_with(mark)) files.push_back({{"path", line.substr(mark.size())}, {"op", op}});
    }
  }
  return files;
}

Json files_of(std::string_view tool, const Json& input) {
  if (tool == "apply_patch")
    return files_in_patch(input.is_string() ? input.get<std::string>() : command_in(input));
  std::string_view op;
  if (is_one_of(tool, {"Read", "read_file"})) op = "read";
  if (is_one_of(tool, {"Write", "write_file"})) op = "write";
  if (is_one_of(tool, {"Edit", "MultiEdit", "NotebookEdit", "StrReplace", "replace"})) op = "edit";
  if (tool == "Delete") op = "delete";
  for (const char* key : {"file_path", "notebook_path", "absolute_path", "path"}) {
    if (!op.empty() && !text_at(input, key).empty())
      return Json::array({{{"path", at(input, key)}, {"op", op}}});
  }
  return {};
}

}  // namespace

std::span<const Adapter> adapters() {
  static const std::array all = {claude_adapter(), codex_adapter(), gemini_adapter(),
                                 cursor_adapter()};
  return all;
}

const Adapter* find_adapter(std::string_view name) {
  const std::string wanted = slug_of(name);
  const auto found = std::ranges::find_if(adapters(), [&](const Adapter& adapter) {
    return wanted == adapter.name || wanted == adapter.program || wanted == slug_of(adapter.title);
  });
  return found == adapters().end() ? nullptr : &*found;
}

namespace translation {

Json start(const std::string& cause) {
  Json report = {{"kind", "start"}, {"cause", cause.empty() ? "startup" : cause}};
  if (cause != "compact") report["state"] = "idle";  // Compaction may come in the middle of a turn.
  return report;
}

Json end(const std::string& reason) { return {{"kind", "end"}, {"reason", reason}}; }
Json event(std::string_view type, Json data) {
  return {{"kind", "event"}, {"event_type", type}, {"event_data", std::move(data)}};
}
Json turn_ended(std::string_view outcome) {
  return event(events::kTurnEnded, {{"outcome", shorten(outcome, 64)}});
}

Json prompt(std::string_view text) {
  Json data = {{"prompt", text}, {"chars", count_chars(text)}};
  if (text.starts_with("<task-notification>") || text.starts_with(kCarryOn))
    data["automatic"] = true;
  return event(events::kPrompt, std::move(data));
}

Json tool_data(const Json& payload) {
  const std::string& tool = text_at(payload, "tool_name");
  const Json& input = at(payload, "tool_input");
  Json data = {{"tool", tool}};
  put(data, "call_id", text_at(payload, "tool_use_id"));
  if (is_one_of(tool, {"Bash", "PowerShell", "Shell", "shell", "exec_command", "local_shell",
                       "run_shell_command"})) {
    put(data, "command", command_in(input));
  }
  put(data, "files", files_of(tool, input));
  return data;
}

Json tool_finished(const Json& payload, bool ok) {
  Json data = tool_data(payload);
  data["ok"] = ok;
  const Json& duration =
      has(payload, "duration_ms") ? at(payload, "duration_ms") : at(payload, "duration");
  if (duration.is_number() && duration >= 0 && duration < 1e12)
    data["duration_ms"] = duration.get<int64_t>();
  return event(events::kToolFinished, std::move(data));
}

Json input_requested(std::string_view reason, const Json& payload) {
  Json data = {{"reason", reason}};
  if (has(payload, "tool_name")) data.update(pick(tool_data(payload), {"tool", "command"}));
  return event(events::kInputRequested, std::move(data));
}

Json taking_messages(Json report) {
  report["take_messages"] = true;
  return report;
}

Json hook_specific_output(const Json& payload, const std::string& text) {
  return {{"hookSpecificOutput",
           {{"hookEventName", at(payload, "hook_event_name")}, {"additionalContext", text}}}};
}

}  // namespace translation
}  // namespace rollcall
