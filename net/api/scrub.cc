#include "net/api/scrub.h"

#include <algorithm>

#include "core/base/crypto.h"
#include "core/base/text.h"
#include "core/events/event.h"

namespace rollcall {
namespace {

// These are matched against what exists, or against a closed list, or are never stored.
constexpr auto kUntouched = std::to_array<std::string_view>(
    {"instance_id", "instance_id_hint", "parent_id", "resumes", "instance_type", "source", "kind",
     "cause", "state", "policy", "occurred_at", "address"});

// Different names must stay different, or two requests or conversations would become one.
void scrub_name(Json& name, const Redactor& redactor) {
  const auto& text = name.get_ref<const std::string&>();
  if (text.starts_with(kRedacted) || redactor.redact(text) == text) return;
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

}  // namespace

void scrub_arguments(Json& args, const Redactor& redactor, bool record_prompts,
                     bool record_replies) {
  // Only from a harness's report. A program's own event may mean anything by these names.
  if (has(args, "source") && has(args, "event_data")) {
    if (!record_replies) args["event_data"] = without(args["event_data"], {"reply", "plan"});
    if (!record_prompts && has(args["event_data"], "question"))
      args["event_data"]["question"] = "A question";
  }
  if (!record_prompts && text_at(args, "event_type") == events::Prompt::kType &&
      has(args, "event_data")) {
    args["event_data"] = pick(args["event_data"], {"chars", "automatic"});
  }
  if (has(at(args, "git"), "remote"))
    args["git"]["remote"] = without_credentials(text_at(args["git"], "remote"));
  scrub_fields(args, redactor);
  if (has(args, "project"))
    args["project"] = shorten(text_at(args, "project"), limits::kProjectChars);
}

}  // namespace rollcall
