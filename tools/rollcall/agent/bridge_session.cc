#include "tools/rollcall/agent/bridge_session.h"

#include <unistd.h>

#include "core/base/text.h"
#include "core/harness/harness.h"
#include "core/os/processes.h"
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

}  // namespace

BridgeSession::BridgeSession(const Home& home, int64_t harness_pid, bool presence)
    : home_(home),
      daemon_(home),
      harness_pid_(harness_pid),
      presence_(presence),
      envelope_(envelope_fields(home)) {
  daemon_.set_patience(std::chrono::seconds(20));
}

void BridgeSession::meet(std::string_view client_name) {
  const std::string name = ascii_lower(trim(client_name));
  const Harness* known = harness_of_client(name, variable);
  harness_ = known ? std::string(known->name) : name.empty() ? "mcp" : shorten(name, 64);
  session_guess_ =
      known && known->marker_is_session_id ? shorten(variable(known->marker_variable), 256) : "";
}

Json BridgeSession::report(std::string_view kind, const Json& meta) const {
  const CallOrigin origin = origin_of_call(meta);
  const bool shared = !origin.session_id.empty();
  const Path folder = folder_of_call(origin.workspace);
  Json harness = {{"name", shared ? origin.harness : harness_}};
  put(harness, "session_id", shared ? shorten(origin.session_id, 256) : session_guess_);
  put(harness, "cwd", folder);
  Json args = base_report("bridge", std::move(harness), workplace_of(folder), harness_pid_, shared);
  args["kind"] = kind;
  put(args, "agent_id", shorten(origin.agent_id, 256));
  if (shared) return args;
  args.update(envelope_);
  args["bridge"] = {{"pid", getpid()}};
  put(args, "instance_id", instance_id_);
  put(args, "call_id", shorten(origin.call_id, 256));
  return args;
}

Result<std::string> BridgeSession::send(const Json& report) {
  std::string body = TRY(daemon_.call("report", report));
  const Json reply = parse_stored(body);
  warned_ = warned_ || warn_if_refused(report, reply);
  stale_after_ = Duration(integer_at(reply, "stale_after_ms").value_or(stale_after_.count()));
  // A child or a sub-agent is not the conversation.
  if (!has(reply, "parent_id") || instance_id_.empty())
    instance_id_ = text_at(reply, "instance_id");
  if (conversations_.size() == kRememberedConversations)
    conversations_.erase(conversations_.begin());
  conversations_[text_at(at(report, "harness"), "session_id")] =
      pick(report, {"source", "harness", "process", "bridge"});
  return body;
}

Result<std::string> BridgeSession::register_caller(const mcp::Call& call) {
  Json args = report("register", call.meta);
  args.update(without(TRY(check_fields(call.operation->arguments, call.arguments, {})),
                      {"harness", "process"}));
  return dump(without(parse_stored(TRY(send(args))), {"stale_after_ms"}));
}

Result<std::string> BridgeSession::serve(const mcp::Call& call) {
  const Operation& operation = *call.operation;
  Json args = call.arguments;
  if (is_excluded_here(exclusion_in(home_), folder_of_call(origin_of_call(call.meta).workspace))) {
    if (operation.access != Access::kRead) return excluded();
    return daemon_.call(operation.name, std::move(args));
  }
  const bool means_itself =
      operation.has_id_in_path() && (!has(args, "instance_id") || args["instance_id"] == Json(""));
  if (!presence_) {
    // The first instance that the agent registers is its own.
    if (means_itself) args["instance_id"] = instance_id_;
    const bool own =
        operation.has_id_in_path() ? args["instance_id"] == instance_id_ : instance_id_.empty();
    for (const auto& [key, value] : envelope_.items()) {
      if (own && operation.takes(key)) args.emplace(key, Json(value));
    }
    Result<std::string> outcome = daemon_.call(operation.name, std::move(args));
    const bool adopts = operation.name == "resume_instance" ||
                        (operation.name == "register_instance" && instance_id_.empty());
    if (outcome && adopts) {
      const Json reply = parse_stored(outcome.value());
      instance_id_ = text_at(has(reply, "instance") ? reply["instance"] : reply, "instance_id");
    }
    return outcome;
  }
  if (operation.name == "register_instance") return register_caller(call);

  const Json joining = report("join", call.meta);
  const Result<std::string> joined = send(joining);
  if (means_itself || operation.name == "resume_instance")
    args["instance_id"] = text_at(parse_stored(TRY(joined)), "instance_id");
  return daemon_.call(operation.name, std::move(args));
}

Duration BridgeSession::keep_present() {
  // The life of a bridge that conversations share says nothing of any one.
  const Harness* known = find_harness(harness_);
  if (!presence_ || (known && serves_many(*known, harness_pid_))) return std::chrono::hours(24);
  if (is_excluded_here(exclusion_in(home_), current_folder())) return stale_after_ / 4;
  const Result<std::string> sent = send(report("heartbeat"));
  return sent ? stale_after_ / 4 : std::min<Duration>(stale_after_ / 4, std::chrono::seconds(5));
}

void BridgeSession::leave() {
  daemon_.set_patience(std::chrono::seconds(1));
  for (auto& [session, last] : conversations_) {
    last["kind"] = "end";
    if (has(last, "bridge")) put(last, "instance_id", instance_id_);
    if (!daemon_.call("report", last)) return;
  }
}

}  // namespace rollcall
