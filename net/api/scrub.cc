#include "net/api/scrub.h"

#include <algorithm>

#include "core/base/crypto.h"
#include "core/base/text.h"
#include "core/events/event.h"

namespace rollcall {
namespace {

// These are matched against what exists, or against a closed list, or are never stored.
// A batch's events are each scrubbed as a request of their own.
constexpr auto kUntouched = std::to_array<std::string_view>(
    {"instance_id", "instance_id_hint", "parent_id", "resumes", "instance_type", "source", "kind",
     "cause", "state", "policy", "occurred_at", "address", "events"});

// Different names must stay different, or two requests or conversations would become one.
void scrub_name(Json& name, const Redactor& redactor) {
  const auto& text = name.get_ref<const std::string&>();
  if (text.starts_with(kRedacted) || redactor.is_clean(text) || redactor.redact(text) == text)
    return;
  name = std::string(kRedacted) + to_hex(view(sha256({text})).substr(0, 8));
}

void scrub_fields(Json& object, const Redactor& redactor) {
  for (auto& [key, value] : object.get_ref<Json::object_t&>()) {
    if (value.is_number() || std::ranges::count(kUntouched, key) > 0) continue;
    if (key == "request_id" || key == "session_id" || key == "agent_id") {
      scrub_name(value, redactor);
    } else if (key == "harness") {
      scrub_fields(value, redactor);
    } else {
      redactor.redact_json(value);
    }
  }
}

bool asks_to_erase(std::string_view text) {
  const size_t verb = text.find("erase");
  if (verb == std::string_view::npos) return false;
  const bool is_command = text.find("rollcall") < text.rfind("erase") &&
                          text.find("--contains", verb) != std::string_view::npos;
  return is_command || text.find("/v1/log/erase") != std::string_view::npos;
}

void drop_erase_requests(Json& value, bool is_command = false) {
  if (value.is_object()) {
    for (auto& [key, inner] : value.get_ref<Json::object_t&>())
      drop_erase_requests(inner, is_command || key == std::string_view("command"));
  } else if (value.is_array()) {
    for (Json& item : value) drop_erase_requests(item, is_command);
  } else if (value.is_string()) {
    drop_erase_request(value.get_ref<std::string&>(), is_command);
  }
}

// What an agent that works elsewhere does in an excluded folder.
void drop_excluded_paths(Json& args, const Exclusion& exclusion) {
  const auto git = json_as<GitFacts>(at(args, "git"));
  const Path root = git.worktree.empty() ? text_at(at(args, "harness"), "cwd") : git.worktree;
  Json& data = args["event_data"];
  if (exclusion.is_named_in(text_at(data, "command"))) data["command"] = kRedacted;
  if (!at(data, "files").is_array()) return;
  std::erase_if(data["files"].get_ref<Json::array_t&>(), [&](const Json& file) {
    return exclusion.covers(root / json_as<events::File>(file).path, git);
  });
}

}  // namespace

void drop_erase_request(std::string& text, bool is_command) {
  if (!asks_to_erase(text)) return;
  const std::string stand_in = "rollcall erase " + std::string(kRedacted);
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    lines.emplace_back(asks_to_erase(line) ? stand_in : line);
  }
  const std::string kept = join(lines, "\n");
  text = is_command || asks_to_erase(kept) ? stand_in : kept;
}

bool is_excluded(const Json& args, const Exclusion& exclusion) {
  if (exclusion.empty()) return false;
  const auto git = json_as<GitFacts>(at(args, "git"));
  return exclusion.covers(text_at(at(args, "harness"), "cwd"), git) ||
         exclusion.covers(git.worktree) || exclusion.covers(git.repo);
}

void scrub_arguments(Json& args, const Redactor& redactor, const Config& config) {
  if (has(args, "events")) {
    for (Json& event : args["events"]) scrub_arguments(event, redactor, config);
    return scrub_fields(args, redactor);
  }
  drop_erase_requests(args);
  if (!config.exclusion.empty() && has(args, "event_data"))
    drop_excluded_paths(args, config.exclusion);
  if (!config.record_prompts) args.erase("title");
  // Only from a harness's report. A program's own event may mean anything by these names.
  if (has(args, "source") && has(args, "event_data")) {
    for (const char* key : {"reply", "plan"}) {
      if (!config.record_replies) args["event_data"].erase(key);
    }
    if (!config.record_prompts && has(args["event_data"], "question"))
      args["event_data"]["question"] = "A question";
  }
  if (!config.record_prompts && text_at(args, "event_type") == events::Prompt::kType &&
      has(args, "event_data")) {
    args["event_data"] = pick(args["event_data"], {"chars", "automatic"});
  }
  if (has(at(args, "git"), "remote"))
    args["git"]["remote"] = without_credentials(text_at(args["git"], "remote"));
  scrub_fields(args, redactor);
  if (text_at(args, "project").size() > limits::kProjectChars)
    args["project"] = shorten(text_at(args, "project"), limits::kProjectChars);
}

}  // namespace rollcall
