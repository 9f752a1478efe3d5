#include "tools/rollcall/agent/bridge_session.h"

#include <unistd.h>

#include "core/base/text.h"
#include "core/harness/harness.h"
#include "core/os/processes.h"
#include "net/api/operations/report.h"
#include "net/api/replies/brief.h"
#include "net/api/replies/write.h"
#include "tools/rollcall/agent/base_report.h"

namespace rollcall {
namespace {

constexpr size_t kRememberedConversations = 1000;

Path folder_of_call(const std::optional<std::string>& workspace) {
  const Path own = current_folder();
  return !workspace || (own.string() + '/').starts_with(*workspace + '/') ? own : Path(*workspace);
}

bool serves_many(const Harness& harness, int64_t pid) {
  if (harness.shares_process) return true;
  return !harness.server_word.empty() &&
         std::ranges::count(command_line_of(pid), harness.server_word) > 0;
}

// The instance that a tool call names. Empty if it names none, and so means the caller's own.
std::string instance_named_in(const Json& args) {
  return has(args, "instance_id") ? as_text(at(args, "instance_id")) : "";
}

}  // namespace

BridgeSession::BridgeSession(const Home& home, int64_t harness_pid, bool presence)
    : home_(home),
      daemon_(home),
      harness_pid_(harness_pid),
      presence_(presence),
      envelope_(Envelope::read(home)) {
  daemon_.set_patience(std::chrono::seconds(20));
}

void BridgeSession::meet(std::string_view client_name) {
  const std::string name = ascii_lower(trim(client_name));
  const Harness* known = harness_of_client(name, variable);
  harness_ = known ? std::string(known->name) : name.empty() ? "mcp" : shorten(name, 64);
  session_guess_ =
      known && known->marker_is_session_id ? shorten(variable(known->marker_variable), 256) : "";
}

Report BridgeSession::report(Report::Kind kind, const Json& meta) const {
  const CallOrigin origin = origin_of_call(meta);
  const bool shared = !origin.session_id.empty();
  const Path folder = folder_of_call(origin.workspace);
  HarnessFacts harness{shared ? std::string(origin.harness) : harness_,
                       shared ? shorten(origin.session_id, 256) : session_guess_, folder};
  Report report = base_report(Report::Source::kBridge, std::move(harness), workplace_of(folder),
                              harness_pid_, shared);
  report.kind = kind;
  report.agent_id = shorten(origin.agent_id, 256);
  if (shared) return report;
  envelope_.add_to(report);
  report.bridge.pid = getpid();
  report.instance_id = instance_id_;
  report.call_id = shorten(origin.call_id, 256);
  return report;
}

Result<std::string> BridgeSession::send(const Report& report) {
  std::string body = TRY(daemon_.call(api::report(), report));
  const auto instance = decode<InstanceReply>(body);
  warned_ = warned_ || warn_if_refused(report, instance.unroutable);
  if (const int64_t told = decode<api::ReportReply>(body).stale_after_ms; told > 0)
    stale_after_ = Duration(told);
  // A child or a sub-agent is not the conversation.
  if (instance.parent_id.empty() || instance_id_.empty())
    instance_id_ = instance.instance_id.text();
  if (conversations_.size() == kRememberedConversations)
    conversations_.erase(conversations_.begin());
  Report& goodbye = conversations_[report.harness.session_id];
  goodbye.source = report.source;
  goodbye.kind = Report::Kind::kEnd;
  goodbye.harness = report.harness;
  goodbye.process = report.process;
  goodbye.bridge = report.bridge;
  return body;
}

Result<std::string> BridgeSession::register_caller(const mcp::Call& call) {
  const Report own = report(Report::Kind::kRegister, call.meta);
  Report claim = own;
  TRY(read_request(call.operation->arguments, {.others = call.arguments}, {},
                   static_cast<Registration*>(&claim)));
  claim.harness = own.harness;
  claim.process = own.process;
  return dump(without(parse_stored(TRY(send(claim))), {"stale_after_ms"}));
}

// The first instance that the agent registers is its own.
Result<std::string> BridgeSession::serve_without_presence(const Operation& operation, Json args) {
  if (operation.has_id_in_path() && instance_named_in(args).empty())
    args["instance_id"] = instance_id_;
  const bool is_own =
      operation.has_id_in_path() ? instance_named_in(args) == instance_id_ : instance_id_.empty();
  const Json envelope = as_json(envelope_);
  for (const auto& [key, value] : envelope.items()) {
    if (is_own && operation.takes(key)) args.emplace(key, Json(value));
  }
  std::string body = TRY(daemon_.call(operation.name, std::move(args)));
  if (operation.name == "resume_instance")
    instance_id_ = decode<api::BriefReply>(body).instance.instance_id.text();
  if (operation.name == "register_instance" && instance_id_.empty())
    instance_id_ = decode<InstanceReply>(body).instance_id.text();
  return body;
}

Result<std::string> BridgeSession::serve(const mcp::Call& call) {
  const Operation& operation = *call.operation;
  Json args = call.arguments;
  if (is_excluded_here(exclusion_in(home_), folder_of_call(origin_of_call(call.meta).workspace))) {
    if (operation.access != Access::kRead) return excluded();
    return daemon_.call(operation.name, std::move(args));
  }
  if (!presence_) return serve_without_presence(operation, std::move(args));
  if (operation.name == "register_instance") return register_caller(call);

  const Result<std::string> joined = send(report(Report::Kind::kJoin, call.meta));
  const bool means_itself = operation.has_id_in_path() && instance_named_in(args).empty();
  if (means_itself || operation.name == "resume_instance")
    args["instance_id"] = decode<InstanceReply>(TRY(joined)).instance_id.text();
  return daemon_.call(operation.name, std::move(args));
}

Duration BridgeSession::keep_present() {
  // The life of a bridge that conversations share says nothing of any one.
  const Harness* known = find_harness(harness_);
  if (!presence_ || (known && serves_many(*known, harness_pid_))) return std::chrono::hours(24);
  if (is_excluded_here(exclusion_in(home_), current_folder())) return stale_after_ / 4;
  const Result<std::string> sent = send(report(Report::Kind::kHeartbeat));
  return sent ? stale_after_ / 4 : std::min<Duration>(stale_after_ / 4, std::chrono::seconds(5));
}

void BridgeSession::leave() {
  daemon_.set_patience(std::chrono::seconds(1));
  for (auto& [session, goodbye] : conversations_) {
    if (goodbye.bridge) goodbye.instance_id = instance_id_;
    if (!daemon_.call(api::report(), goodbye)) return;
  }
}

}  // namespace rollcall
