#include "tools/rollcall/agent/hook_report.h"

#include "core/base/text.h"
#include "net/api/scrub.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/cli/daemon_link.h"

namespace rollcall {
namespace {

constexpr size_t kTextChars = 4000;
constexpr size_t kPathChars = 1000;
constexpr size_t kPlanSteps = 30;
constexpr size_t kFilesBytes = 16 * limits::kKiB;

// Relative to the worktree, so that one file has one name in every checkout.
std::string shown_path(const Path& given, const Path& cwd, const Path& root) {
  const Path full = (cwd / given).lexically_normal();
  std::error_code unknown;
  for (const Path& spelling : {full, std::filesystem::weakly_canonical(full, unknown)}) {
    const Path relative = spelling.lexically_relative(root);
    if (!relative.empty() && *relative.begin() != "..") return relative;
  }
  return full;
}

Json event_data(const events::Body& event) {
  Json data = Json::object();
  // These are stored even when they are blank.
  if (std::holds_alternative<events::ToolStarted>(event) ||
      std::holds_alternative<events::ToolFinished>(event))
    data["tool"] = "";
  if (std::holds_alternative<events::Compacted>(event)) data["trigger"] = "";
  data.update(parse_stored(events::render(event)));
  return data;
}

}  // namespace

int64_t hooking_pid(const Harness& harness) {
  const std::optional<uint64_t> told =
      harness.pid_variable ? parse_count(variable(harness.pid_variable)) : std::nullopt;
  return told && *told > 0 && *told <= INT32_MAX ? static_cast<int64_t>(*told) : harness_pid();
}

HookReport::HookReport(const Home& home, const Harness& harness, HookCall call) {
  if (Result<Config> config = Config::load(home)) config_ = std::move(config).value();
  const HarnessFacts& told = call.conversation;
  const Path cwd = shorten(told.cwd.empty() ? current_folder().string() : told.cwd, 4096);
  exclusion_ = config_ ? config_->exclusion : exclusion_in(home);
  if (is_excluded_here(exclusion_, cwd)) return;
  const Workplace workplace = workplace_of(cwd);
  const HarnessFacts conversation{std::string(harness.name), shorten(told.session_id, 256), cwd,
                                  shorten(told.transcript_path, 4096)};
  args_ = base_report("hook", as_json(conversation), workplace, hooking_pid(harness),
                      harness.shares_process);
  args_["kind"] = name_of(call.kind);
  put(args_, "cause", fit(call.cause, 50));
  put(args_, "reason", fit(call.reason, 200));
  put(args_, "model", fit(call.model, 100));
  if (call.state) args_["state"] = name_of(*call.state);
  if (call.kind == HookCall::Kind::kEvent) {
    std::visit([&](auto& event) { fit_event(event, cwd, workplace.root); }, call.event);
    args_["event_type"] = events::type_of(call.event);
    args_["event_data"] = event_data(call.event);
  }
  if (call.take_messages) args_["take_messages"] = true;
  put(args_, "agent_id", fit(call.agent_id, 200));
  put(args_, "agent_type", fit(call.agent_type, 50));
  if (!harness.shares_process && call.agent_id.empty()) args_.update(envelope_fields(home));
  args_["request_id"] = new_request_id();
  if (call.cause != "startup") args_.erase("resumes");
  // The daemon scrubs too, but by the settings that it started with.
  if (!config_ || !config_->record_prompts || !config_->redact_patterns.empty() ||
      !config_->exclusion.empty())
    args_ = scrubbed(args_);
}

// Compiling the user's patterns is slow, so it waits until they are needed.
const Redactor& HookReport::redactor() {
  if (!redactor_) redactor_ = config_ ? config_->redactor().value() : Redactor::create({}).value();
  return *redactor_;
}

std::string HookReport::fit(const std::string& text, size_t max_chars) {
  return text.size() > max_chars ? shorten(redactor().redact(text, max_chars), max_chars + 14)
                                 : text;
}

// With no settings, what the user wants kept out is not known, so no prompt or command is kept.
template <class Event>
void HookReport::fit_event(Event& event, const Path& cwd, const Path& root) {
  if constexpr (std::same_as<Event, events::Prompt>)
    event.prompt =
        config_ && event.prompt ? std::optional(fit(*event.prompt, kTextChars)) : std::nullopt;
  const bool keeps_replies = config_ && config_->record_replies;
  if constexpr (requires { event.reply; })
    event.reply = keeps_replies ? fit(event.reply, kTextChars) : "";
  if constexpr (requires { event.question; }) event.question = fit(event.question, kPathChars);
  if constexpr (requires { event.tool; }) {
    event.tool = fit(event.tool, 200);
    event.command = config_ ? fit(event.command, kTextChars) : "";
  }
  if constexpr (std::derived_from<Event, events::Work>) {
    event.call_id = fit(event.call_id, 200);
    event.plan.resize(keeps_replies ? std::min(event.plan.size(), kPlanSteps) : 0);
    for (events::Step& step : event.plan)
      step = {fit(step.text, 150), fit(step.status, 20), fit(step.id, 20)};
    size_t bytes = 0;
    for (events::File& file : std::exchange(event.files, {})) {
      if (is_excluded_here(exclusion_, cwd / file.path)) continue;
      file.path = mend_utf8(shown_path(fit(file.path, kPathChars), cwd, root));
      bytes += encode(file).size();
      if (bytes > kFilesBytes) break;
      event.files.push_back(std::move(file));
    }
  }
}

Json HookReport::scrubbed(Json report) {
  report = without(report, {});
  scrub_arguments(report, redactor(),
                  config_.value_or(Config{.record_prompts = false, .record_replies = false}));
  return report;
}

}  // namespace rollcall
