#include "projections/brief/narration.h"

#include "core/base/text.h"
#include "core/events/line.h"
#include "core/events/seat.h"

namespace rollcall {
namespace {

std::string as_pairs(const Json& data) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : data.items()) pairs.push_back(key + "=" + as_text(value));
  return join(pairs, " ");
}

std::string narrate_tool(const Json& data) {
  std::string text = text_at(data, "tool");
  if (has(data, "command")) text += ": " + as_text(at(data, "command"));
  for (const Json& file : list_at(data, "files"))
    text += " " + (file.is_string() ? as_text(file) : text_at(file, "path"));
  if (at(data, "ok") == false) text = "FAILED " + text;
  if (const auto taken = integer_at(data, "duration_ms"); taken >= 1000) {
    text += " (" + format_age(Duration(*taken)) + ")";
  }
  return text;
}

std::string narrate_facts(const Json& data) {
  Json shown = pick(data, {"project", "type", "parent_id", "previous_id", "identity",
                           "address_type", "taken_from", "ending", "owed_brief"});
  put(shown, "harness", at(at(data, "harness"), "name"));
  put(shown, "pid", at(at(data, "process"), "pid"));
  put(shown, "branch", at(at(data, "git"), "branch"));
  put(shown, "commit", text_at(at(data, "git"), "commit").substr(0, 7));
  if (const auto terminal = json_as<std::optional<Terminal>>(at(data, "terminal"));
      terminal && terminal->tmux && !terminal->tmux->session.empty()) {
    shown["tmux"] = terminal->tmux->session + ':' + terminal->tmux->window_name;
  }
  if (shown.empty() && data.contains("owed_brief")) return "was given its brief";
  return as_pairs(shown);
}

}  // namespace

std::string narrate(std::string_view type, const Json& data) {
  if (type == events::kRegistered || type == events::kLinked || type == events::kResumed)
    return narrate_facts(data);
  if (type.starts_with("tool_") && has(data, "tool")) return narrate_tool(data);
  if (type == events::kPrompt && has(data, "prompt")) return as_text(at(data, "prompt"));
  if (type == events::kCheckpoint) return text_at(data, "summary");
  if (type == events::kWakeRequested) return text_at(data, "message");
  if (type == events::kClosed || type == events::kStale) {
    const std::string& ending = text_at(data, "ending");
    return text_at(data, "reason") + (ending.empty() ? "" : " (" + ending + ")");
  }
  return as_pairs(without(data, {"spooled"}));
}

}  // namespace rollcall
