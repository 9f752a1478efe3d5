#include "net/engine/write_path.h"

#include "core/base/crypto.h"
#include "core/os/processes.h"
#include "net/api/replies/write.h"

namespace rollcall {
namespace {

// All that a retry is told, if its instance has been archived since.
struct ArchivedWriteReply {
  InstanceId instance_id;
  Seq seq;
};
BOOST_DESCRIBE_STRUCT(ArchivedWriteReply, (), (instance_id, seq))

}  // namespace

WritePath::WritePath(Committer& committer, const Hosts& hosts, const Dependencies& dependencies)
    : committer(committer),
      ledger(*hosts.own),
      config(hosts.config),
      presence(config.stale_after, dependencies.liveness),
      clock_(dependencies.clock),
      terminals_(dependencies, gate.redactor()),
      queue(committer, ledger, terminals_,
            {.host = config.host_name,
             .entropy = dependencies.entropy,
             .was_used = [&hosts](const InstanceId& id) { return !hosts.histories_of(id).empty(); },
             .liveness = dependencies.liveness,
             .user = dependencies.user}) {}

// The same for a request and its retry, whatever the order of their keys, and whether or not the
// retry waited in the spool.
std::string WritePath::hash_request(const Operation& operation, void* request,
                                    const GivenBlanks& blanks) {
  thread_local std::string text;
  text.clear();
  write_request(text, operation.arguments, request, blanks, KeyOrder::kSorted,
                {"request_id", "occurred_at", "take_messages", "address"});
  return to_hex(view(sha256({operation.name, text})).substr(0, 8));
}

bool WritePath::is_sandboxed(const Caller& caller) {
  const bool has_spooled_elsewhere = caller.process && !caller.process->pid_namespace.empty() &&
                                     caller.process->pid_namespace != own_pid_namespace();
  return caller.is_guest || caller.is_in_other_pid_namespace || has_spooled_elsewhere;
}

void WritePath::stamp(Process& process, const Caller& caller, const Process* present) {
  if (!process || caller.is_in_other_pid_namespace || caller.sandbox) return;
  const bool shared = process.shared;
  if (caller.process) {
    process = *caller.process;
  } else if (present && present->pid == process.pid) {
    process = *present;
  } else {
    process = identify_process(process.pid);
  }
  process.shared = shared;
}

// The process of a conversation that is going on needs no new look. The sweeper would have noticed
// its end, and a new one with the same pid would begin with a start.
void WritePath::stamp_report(Report& report, const Caller& caller) const {
  const HarnessFacts& harness = report.harness;
  const Instance* known = report.kind == Report::Kind::kEvent
                              ? committer.ahead().of_session(harness.name, harness.session_id)
                              : nullptr;
  const bool is_watched = known && known->status == InstanceStatus::kActive &&
                          known->profile->process.start_time != 0 &&
                          !known->profile->process.shared;
  stamp(report.process, caller, is_watched ? &known->profile->process : nullptr);
  stamp(report.bridge, caller);
}

Status WritePath::can_deliver(const Address& address) const {
  return Deliverers{config.wake.adapter_names(), config.wake.allowed_hosts}.can_deliver(address);
}

void WritePath::append(std::vector<Draft> drafts, Committer::Synced synced) {
  committer.commit({gate.pass(std::move(drafts))}, std::move(synced));
}

void WritePath::commit(Result<Decision> decided, Then then) {
  if (!decided) return queue.acknowledge({}, decided.error(), std::move(then));
  Decision& decision = decided.value();
  queue.acknowledge({gate.pass(std::move(decision.drafts)), decision.main},
                    Written{decision.subject, decision.reply}, std::move(then));
}

void WritePath::tick() {
  terminals_.tick();
  presence.drop_expired(clock_.steady());
}

WritePath::Then WritePath::replying(Respond respond) const {
  return [this, respond = std::move(respond)](Result<Written> written) {
    if (!written) return respond(written.error());
    Reply& reply = written.value().reply;
    const Seq seq = reply.seq.value_or(Seq());
    const Instance* instance = ledger.state().registry.find(written.value().subject);
    if (!instance) return respond(encode(ArchivedWriteReply{written.value().subject, seq}));
    InstanceReply shown = reply_of(*instance, committer.now(), config.prices);
    if (!reply.seq) return respond(encode(shown));
    if (!reply.stale) return respond(encode(api::WriteReply{std::move(shown), seq}));
    respond(encode(
        api::HeartbeatReply{{std::move(shown), seq}, *reply.stale, std::move(reply.messages)}));
  };
}

WritePath::Then WritePath::noting_address(Address address, Then then) {
  return [this, address = std::move(address), then = std::move(then)](Result<Written> written) {
    const Instance* instance =
        written ? ledger.state().registry.find(written.value().subject) : nullptr;
    if (instance) presence.refresh(*instance, address, clock_.steady());
    then(std::move(written));
  };
}

}  // namespace rollcall
