#include "tools/rollcall/agent/hook_report.h"

#include "core/base/text.h"
#include "core/os/processes.h"
#include "net/api/operations/report.h"
#include "net/privacy/privacy_gate.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/agent/hook_files.h"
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
  if (!call.decided) return;
  report.call_id = gate.pass_text(call.decided->call.call_id, 200);
  report.allowed = call.decided->always ? "always" : "once";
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
                                        .record_arguments = false,
                                        .exclusion = exclusion_in(home)};
  const HarnessFacts& told = call.conversation;
  const Path cwd = shorten(told.cwd.empty() ? current_folder().string() : told.cwd, 4096);
  if (is_excluded_here(config.exclusion, cwd)) return std::nullopt;
  const Workplace workplace = workplace_of(cwd);
  complete_from_files(harness, call);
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
