#include "net/engine/writer.h"

#include "core/base/crypto.h"
#include "core/os/processes.h"
#include "net/api/scrub.h"
#include "projections/registry/instance_reply.h"

namespace rollcall {
namespace {

// The same for a request and its retry, whatever the order of their keys, and whether or not the
// retry waited in the spool.
std::string hash_request(const Operation& operation, const Json& args) {
  std::string text;
  text.reserve(1000);
  append_tree(text, args, KeyOrder::kSorted,
              {"request_id", "occurred_at", "take_messages", "address"});
  return to_hex(view(sha256({operation.name, text})).substr(0, 8));
}

// The process of a conversation that is going on. The sweeper would have noticed its end, and a new
// one with the same pid would begin with a start.
const Process* present_process(const Registry& registry, const Json& report) {
  const Json& harness = at(report, "harness");
  const Instance* known =
      text_at(report, "kind") == "event"
          ? registry.of_session(text_at(harness, "name"), text_at(harness, "session_id"))
          : nullptr;
  const bool is_watched = known && known->status == InstanceStatus::kActive &&
                          known->profile->process.start_time != 0 &&
                          !known->profile->process.shared;
  return is_watched ? &known->profile->process : nullptr;
}

// A caller gives only a pid. What makes that one process for all time is added here.
void stamp_processes(Json& args, const Caller& caller, const Registry& registry) {
  for (const char* key : {"process", "bridge"}) {
    if (!has(args, key) || caller.is_in_other_pid_namespace) continue;
    const int64_t pid = *integer_at(at(args, key), "pid");
    const Process* present = present_process(registry, args);
    Process process = caller.process                   ? *caller.process
                      : present && present->pid == pid ? *present
                                                       : identify_process(pid);
    process.shared = flag_at(at(args, key), "shared");
    args[key] = as_json(process);
  }
}

// Checks the address, if there is one. A report is not refused for an address that nothing here can
// deliver to, since the conversation must still be recorded: it fails closed instead.
Result<std::optional<Address>> address_in(Json& args, const Operation& operation,
                                          const WakeConfig& config) {
  if (!has(args, "address")) return std::optional<Address>();
  Address address = TRY(Address::parse(args["address"]));
  const Status deliverable =
      Deliverers{config.adapter_names(), config.allowed_hosts}.can_deliver(address);
  if (deliverable) return std::optional(std::move(address));
  if (operation.name != "report") return deliverable.error();
  args.erase("address");
  args["unroutable"] = true;
  return std::optional<Address>();
}

Result<Written> first_outcome(const Ledger& ledger, const Commit& retry) {
  const std::optional<Seq> seq = ledger.state().request_ids.find(retry.request_id);
  const std::string line = TRY(ledger.log().read(seq.value_or(Seq{})));
  const std::optional<EventLine> first = EventLine::parse(line);
  // Of an erased request, not enough is left to tell a conflict.
  if (first && (first->erased || (first->request_id == retry.request_id &&
                                  first->request_hash.starts_with(retry.request_hash)))) {
    return Written{InstanceId(first->instance_id), {seq}, true};
  }
  return fail(Code::kRequestConflict,
              "This 'request_id' was used for a different request; give each its own")
      .with("field", "request_id")
      .with("seq", seq->value);
}

}  // namespace

Writer::Writer(Committer& committer, const Hosts& hosts, const Dependencies& dependencies)
    : committer(committer),
      ledger(*hosts.own),
      config(hosts.config),
      presence(config.stale_after, dependencies.liveness),
      clock_(dependencies.clock),
      world_{config.host_name,
             {},
             dependencies.entropy,
             [&hosts](const InstanceId& id) { return !hosts.histories_of(id).empty(); },
             dependencies.liveness,
             [this, &dependencies](const TerminalSearch& search) {
               return dependencies.terminal_candidates(search, redactor);
             }} {}

Status Writer::handle(Call& call) {
  perform(call.operation, std::move(call.args), call.caller, call.operation.decide,
          [this, respond = std::move(call.respond)](const Result<Written>& written) {
            written ? respond(reply_to(written.value())) : respond(written.error());
          });
  return ok();
}

void Writer::perform(const Operation& operation, Json args, const Caller& caller,
                     const Decide& decide, Then then) {
  // A hook that is refused would spool its report.
  if (is_excluded(args, config.exclusion))
    return operation.name == "report" ? then(Written()) : then(excluded());
  const Result<std::optional<Address>> address = address_in(args, operation, config.wake);
  if (!address) return then(address.error());
  if (address.value()) then = noting_address(*address.value(), std::move(then));
  const auto stamp_and_decide = [&] {
    stamp_processes(args, caller, committer.ahead());
    return decide(committer.ahead(), args, world());
  };
  commit_once(scrub(operation, args), std::cref(stamp_and_decide), std::move(then));
}

Commit Writer::scrub(const Operation& operation, Json& args) const {
  scrub_arguments(args, redactor, config);
  if (!has(args, "request_id")) return {};
  return {.request_id = dump(at(args, "request_id")),
          .request_hash = hash_request(operation, args)};
}

void Writer::commit_once(Commit named, const std::function<Result<Decision>()>& decide, Then then) {
  if (named.request_id.empty() || !committer.knows_request(named.request_id))
    return commit(decide(), std::move(then), std::move(named));
  committer.commit({}, [this, named, then = std::move(then)](const Result<Seq>& synced) {
    then(synced ? first_outcome(ledger, named) : synced.error());
  });
}

void Writer::commit(Result<Decision> decision, Then then, Commit commit) {
  if (!decision) {
    return committer.commit(
        {}, [refusal = decision.error(), then = std::move(then)](const Result<Seq>& synced) {
          then(synced ? refusal : synced.error());
        });
  }
  commit.drafts = std::move(decision.value().drafts);
  commit.main = decision.value().main;
  auto acknowledge =
      [written = Written{std::move(decision.value().subject), std::move(decision.value().reply)},
       appends = !commit.drafts.empty(),
       then = std::move(then)](const Result<Seq>& synced) mutable {
        if (!synced) return then(synced.error());
        if (appends) written.reply.seq = synced.value();
        then(std::move(written));
      };
  committer.commit(std::move(commit), std::move(acknowledge));
}

const World& Writer::world() {
  world_.now = committer.now();
  return world_;
}

std::string Writer::reply_to(const Written& written) const {
  std::string reply;
  reply.reserve(1000);
  ObjectWriter writer(reply);
  const Instance* instance = ledger.state().registry.find(written.subject);
  instance ? codec::write_fields(writer, reply_of(*instance, committer.now()))
           : writer.text_if_any("instance_id", written.subject.text());
  codec::write_fields(writer, written.reply);
  writer.close();
  return reply;
}

Writer::Then Writer::noting_address(Address address, Then then) {
  return [this, address = std::move(address), then = std::move(then)](Result<Written> written) {
    const Instance* instance =
        written ? ledger.state().registry.find(written.value().subject) : nullptr;
    if (instance) presence.refresh(*instance, address, clock_.steady());
    then(std::move(written));
  };
}

}  // namespace rollcall
