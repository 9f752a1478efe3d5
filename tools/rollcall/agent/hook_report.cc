#include "tools/rollcall/agent/hook_report.h"

#include <thread>

#include "core/base/text.h"
#include "core/os/growing_file.h"
#include "core/os/processes.h"
#include "net/api/operations/report.h"
#include "net/privacy/privacy_gate.h"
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

constexpr int64_t kLastBytes = 512 * limits::kKiB;

int64_t offset_of_last_records(const Path& transcript) {
  return std::max<int64_t>(stamp_of(transcript).value_or(FileStamp()).size - kLastBytes, 0);
}

// The daemon records the rest from the transcript, each text in its place.
std::string last_of_joined_texts(const Harness& harness, const Path& transcript,
                                 std::string joined) {
  const std::unique_ptr<TranscriptReader> reader = harness.transcripts.reader();
  reader->keeps = TranscriptReader::Keeps::kNone;
  RecordSplitter splitter(true, std::bind_front(&TranscriptReader::read, reader.get()));
  int64_t offset = offset_of_last_records(transcript);
  std::ignore = read_pieces(transcript, offset, [&](std::string_view piece) {
    splitter.feed(piece);
    return true;
  });
  const std::string_view last = trim(reader->seen.reply);
  return !last.empty() && trim(joined).ends_with(last) ? std::string(last) : std::move(joined);
}

// It may be written a moment after the hook has begun. Until then the last is the turn before's.
std::string last_reply_in(const Harness& harness, const Path& transcript) {
  constexpr Duration kLongestLag(400);
  constexpr Duration kSurelyThisTurn(200);
  constexpr Duration kLikelyThisTurn(2000);
  const Timestamp begun = wall_time();
  const Deadline deadline = deadline_in(kLongestLag);
  const std::unique_ptr<TranscriptReader> reader = harness.transcripts.reader();
  reader->keeps = TranscriptReader::Keeps::kNone;
  const auto ended_within = [&](Duration time) {
    return reader->seen.state == InstanceState::kIdle && reader->seen.state_at > begun - time;
  };
  RecordSplitter splitter(true, std::bind_front(&TranscriptReader::read, reader.get()));
  int64_t offset = offset_of_last_records(transcript);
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
  if (harness.hooks_join_texts && ended && !ended->reply.empty())
    ended->reply = last_of_joined_texts(harness, path, std::move(ended->reply));
}

// All but its event.
void add_call(Report& report, const HookCall& call, const PrivacyGate& gate) {
  report.kind = enum_named<Report::Kind>(name_of(call.kind)).value();
  report.cause = gate.pass_text(call.cause, 50);
  report.reason = gate.pass_text(call.reason, 200);
  report.model = gate.pass_text(call.model, 100);
  report.title = gate.pass_title(call.title);
  report.context_percent = call.context_percent;
  report.state = call.state;
  report.take_messages = call.take_messages;
  report.agent_id = call.agent_id.size() > 200 ? gate.pass_text(call.agent_id, 200) : call.agent_id;
  report.agent_type = gate.pass_text(call.agent_type, 50);
}

}  // namespace

int64_t hooking_pid(const Harness& harness) {
  const std::optional<uint64_t> told =
      harness.pid_variable ? parse_count(variable(harness.pid_variable)) : std::nullopt;
  return told && *told > 0 && *told <= INT32_MAX ? static_cast<int64_t>(*told) : harness_pid();
}

std::optional<Report> report_of(const Home& home, const Harness& harness, HookCall call) {
  const Result<Config> loaded = Config::load(home);
  // With no settings, what the user wants kept out is not known, so no words are kept.
  const Config config = loaded ? loaded.value()
                               : Config{.record_prompts = false,
                                        .record_replies = false,
                                        .exclusion = exclusion_in(home)};
  const HarnessFacts& told = call.conversation;
  const Path cwd = shorten(told.cwd.empty() ? current_folder().string() : told.cwd, 4096);
  if (is_excluded_here(config.exclusion, cwd)) return std::nullopt;
  const Workplace workplace = workplace_of(cwd);
  complete_from_transcript(harness, call);
  const HarnessFacts conversation{std::string(harness.name), shorten(told.session_id, 256), cwd,
                                  shorten(told.transcript_path, 4096)};
  // A service with no client has only the environment of whichever terminal started it.
  const bool is_shared = harness.shares_process || call.client_pid == 0;
  Report report = base_report(Report::Source::kHook, conversation, workplace,
                              call.client_pid ? *call.client_pid : hooking_pid(harness), is_shared);
  if (!is_shared && call.agent_id.empty()) Envelope::read(home).add_to(report);
  if (call.cause != "startup") report.resumes.clear();
  report.request_id = new_request_id();
  // Once the harness has gone, nothing could tell this from a terminal that was lost.
  report.ends_terminal = call.kind == HookCall::Kind::kEnd && call.agent_id.empty() && !is_shared &&
                         is_its_terminals_command(report.process.pid);

  // The daemon has a gate too, but that goes by the settings that it started with.
  const PrivacyGate gate(config);
  add_call(report, call, gate);
  if (call.kind == HookCall::Kind::kEvent) {
    Draft event{{}, std::move(call.event)};
    gate.pass_found(event, {.cwd = cwd, .root = workplace.root, .keeps_texts = loaded.has_value()});
    report.event_type = event.type();
    report.event_data = event_data(event.body);
  }
  gate.pass_request(operation_named("report").arguments, report);
  return report;
}

}  // namespace rollcall
