#include "tools/rollcall/agent/hook_report.h"

#include <thread>

#include "core/base/text.h"
#include "core/os/growing_file.h"
#include "net/api/scrub.h"
#include "net/api/trim.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/cli/daemon_link.h"

namespace rollcall {
namespace {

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

// It may be written a moment after the hook has begun. Until then the last is the turn before's.
std::string last_reply_in(const Harness& harness, const Path& transcript) {
  constexpr Duration kLongestLag(400);
  constexpr Duration kSurelyThisTurn(200);
  constexpr Duration kLikelyThisTurn(2000);
  constexpr int64_t kLastBytes = 512 * limits::kKiB;
  const Timestamp begun = wall_time();
  const Deadline deadline = deadline_in(kLongestLag);
  const std::unique_ptr<TranscriptReader> reader = harness.transcripts.reader();
  reader->keeps = TranscriptReader::Keeps::kNone;
  const auto ended_within = [&](Duration time) {
    return reader->seen.state == InstanceState::kIdle && reader->seen.state_at > begun - time;
  };
  RecordSplitter splitter(true, std::bind_front(&TranscriptReader::read, reader.get()));
  int64_t offset =
      std::max<int64_t>(stamp_of(transcript).value_or(FileStamp()).size - kLastBytes, 0);
  while (true) {
    std::ignore = read_pieces(transcript, offset, [&](std::string_view piece) {
      splitter.feed(piece);
      return !has_passed(deadline);
    });
    if (ended_within(kSurelyThisTurn) || has_passed(deadline)) break;
    std::this_thread::sleep_for(Duration(10));
  }
  return ended_within(kLikelyThisTurn) ? reader->seen.reply : "";
}

void complete_from_transcript(const Harness& harness, HookCall& call) {
  std::string& path = call.conversation.transcript_path;
  if (path.empty() && harness.transcripts.file_of)
    path = harness.transcripts.file_of(harness.files(variable("HOME"), variable).account(),
                                       call.conversation.session_id, variable);
  auto* ended = std::get_if<events::TurnEnded>(&call.event);
  if (harness.hooks_lack_reply && ended && ended->outcome == "completed" && call.agent_id.empty())
    ended->reply = last_reply_in(harness, path);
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
  complete_from_transcript(harness, call);
  const HarnessFacts conversation{std::string(harness.name), shorten(told.session_id, 256), cwd,
                                  shorten(told.transcript_path, 4096)};
  // A service with no client has only the environment of whichever terminal started it.
  const bool is_shared = harness.shares_process || call.client_pid == 0;
  args_ = base_report("hook", as_json(conversation), workplace,
                      call.client_pid ? *call.client_pid : hooking_pid(harness), is_shared);
  args_["kind"] = name_of(call.kind);
  put(args_, "cause", fit(call.cause, 50));
  put(args_, "reason", fit(call.reason, 200));
  put(args_, "model", fit(call.model, 100));
  if (config_ && config_->record_prompts)
    put(args_, "title", one_line(fit(call.title, 2 * limits::kLineChars), limits::kLineChars));
  if (call.context_percent) args_["context_percent"] = *call.context_percent;
  if (call.state) args_["state"] = name_of(*call.state);
  if (call.kind == HookCall::Kind::kEvent) {
    // With no settings, what the user wants kept out is not known, so no words are kept.
    trim_event(call.event,
               {.fit = std::bind_front(&HookReport::fit, this),
                .is_excluded = [&](const Path& file) { return is_excluded_here(exclusion_, file); },
                .cwd = cwd,
                .root = workplace.root,
                .keeps_commands = config_.has_value(),
                .keeps_prompts = config_ && config_->record_prompts,
                .keeps_replies = config_ && config_->record_replies});
    args_["event_type"] = events::type_of(call.event);
    args_["event_data"] = event_data(call.event);
  }
  if (call.take_messages) args_["take_messages"] = true;
  put(args_, "agent_id", fit(call.agent_id, 200));
  put(args_, "agent_type", fit(call.agent_type, 50));
  if (!is_shared && call.agent_id.empty()) args_.update(envelope_fields(home));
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
  return text.size() > max_chars ? redact_and_cut(redactor(), text, max_chars) : text;
}

Json HookReport::scrubbed(Json report) {
  report = without(report, {});
  scrub_arguments(report, redactor(),
                  config_.value_or(Config{.record_prompts = false, .record_replies = false}));
  return report;
}

}  // namespace rollcall
