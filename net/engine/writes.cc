#include "net/engine/writes.h"

#include "core/base/crypto.h"
#include "core/os/processes.h"
#include "net/api/scrub.h"

namespace rollcall {
namespace {

// The same for a request and its retry, whatever the order of their keys, and whether or not the
// retry waited in the spool.
std::string hash_request(const Operation& operation, const Json& args) {
  const nlohmann::json sorted =
      without(args, {"request_id", "occurred_at", "take_messages", "address"});
  const std::string text = sorted.dump(-1, ' ', false, Json::error_handler_t::replace);
  return to_hex(view(sha256({operation.name, text})).substr(0, 8));
}

// A caller gives only a pid. What makes that one process for all time is added here.
void stamp_processes(Json& args, const Caller& caller) {
  for (const char* key : {"process", "bridge"}) {
    if (!has(args, key) || (caller.pid && !shares_pid_namespace(*caller.pid))) continue;
    Process process =
        caller.process ? *caller.process : identify_process(*integer_at(args[key], "pid"));
    process.shared = flag_at(args[key], "shared");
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

Result<Written> first_outcome(const Context& context, const Commit& retry) {
  const std::optional<Seq> seq = context.ledger->state().request_ids.find(retry.request_id);
  const std::string line = TRY(context.ledger->log().read(seq.value_or(Seq{})));
  const std::optional<EventLine> first = EventLine::parse(line);
  if (first && first->request_id == retry.request_id && first->request_hash == retry.request_hash) {
    return Written{InstanceId(first->instance_id), seq};
  }
  return fail(Code::kRequestConflict,
              "This 'request_id' was used for a different request; give each its own")
      .with("field", "request_id")
      .with("seq", seq->value);
}

using Then = std::function<void(Result<Written>)>;

Then noting_address(Context& context, Address address, Then then) {
  return [&context, address = std::move(address), then = std::move(then)](Result<Written> written) {
    const Instance* instance =
        written ? context.ledger->state().registry.find(written.value().subject) : nullptr;
    if (instance) context.presence.refresh(*instance, address, context.surroundings.clock.steady());
    then(std::move(written));
  };
}

}  // namespace

void perform_write(Context& context, const Operation& operation, Json args, const Caller& caller,
                   const Decide& decide, std::function<void(Result<Written>)> then) {
  Committer& committer = context.committer;
  const Result<std::optional<Address>> address = address_in(args, operation, context.config.wake);
  if (!address) return then(address.error());
  if (address.value()) then = noting_address(context, *address.value(), std::move(then));
  scrub_arguments(args, context.redactor, context.config.record_prompts);
  Commit commit;
  if (has(args, "request_id")) {
    commit.request_id = dump(args["request_id"]);
    commit.request_hash = hash_request(operation, args);
    if (committer.knows_request(commit.request_id)) {
      return committer.commit(
          {}, [&context, commit, then = std::move(then)](const Result<Seq>& synced) {
            then(synced ? first_outcome(context, commit) : synced.error());
          });
    }
  }
  stamp_processes(args, caller);
  context.world.now = context.now();
  Result<Decision> decision = decide(committer.ahead(), args, context.world);
  if (!decision) {
    return committer.commit(
        {}, [refusal = decision.error(), then = std::move(then)](const Result<Seq>& synced) {
          then(synced ? refusal : synced.error());
        });
  }
  commit.drafts = std::move(decision.value().drafts);
  commit.main = decision.value().main;
  Written written{std::move(decision.value().subject), {}, std::move(decision.value().reply)};
  if (!commit.drafts.empty()) written.seq.emplace();
  committer.commit(commit, [written = std::move(written),
                            then = std::move(then)](const Result<Seq>& synced) mutable {
    if (!synced) return then(synced.error());
    if (written.seq) written.seq = synced.value();
    then(std::move(written));
  });
}

std::string write_reply(const Context& context, const Written& written) {
  std::string reply;
  reply.reserve(512);
  ObjectWriter writer(reply);
  if (const Instance* instance = context.ledger->state().registry.find(written.subject)) {
    instance->write(writer, context.now());
  } else {
    writer.text_if_any("instance_id", written.subject.text());
  }
  if (written.seq) writer.number("seq", static_cast<int64_t>(written.seq->value));
  if (written.reply.is_object()) {
    for (const auto& [key, value] : written.reply.get_ref<const Json::object_t&>()) {
      value.is_boolean() ? writer.flag(key, value) : writer.json(key, dump(value));
    }
  }
  writer.close();
  return reply;
}

Handler writing(Decider decide) {
  return [decide](Context& context, Request request) {
    perform_write(context, request.operation, std::move(request.args), request.caller, decide,
                  [&context, respond = std::move(request.respond)](const Result<Written>& written) {
                    written ? respond(write_reply(context, written.value()))
                            : respond(written.error());
                  });
  };
}

}  // namespace rollcall
