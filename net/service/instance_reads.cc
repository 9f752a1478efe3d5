#include "net/service/instance_reads.h"

#include "core/text.h"
#include "projections/listing.h"

namespace rollcall {
namespace {

std::optional<Timestamp> moment_asked(const Context& context, const Json& args) {
  const std::optional<Timestamp> as_of = read_time(text_at(args, "as_of"));
  return as_of ? std::optional(std::min(*as_of, context.now())) : std::nullopt;
}

Result<std::string> details_reply(const Ledger& ledger, const Instance& instance, bool archived,
                                  Timestamp now) {
  std::string reply = R"({"instance":)";
  ObjectWriter writer(reply);
  instance.write(writer, now);
  if (archived) writer.flag("archived", true);
  if (instance.context_seq != Seq{}) {
    const std::string line = TRY(ledger.log().read(instance.context_seq));
    writer.json("initial_context", dump(at(at(parse_stored(line), "data"), "initial_context")));
  }
  writer.close();
  return reply + '}';
}

Result<std::string> archived_details(const Ledger& ledger, const Json& args, Timestamp now) {
  const std::string& typed = text_at(args, "instance_id");
  const Seq last = TRY(ledger.log().seek(now + Duration(1))).previous();
  const Instance instance = TRY(ledger.recall(*InstanceId::parse(typed), last));
  if (has(args, "project") &&
      fold_case(text_at(args, "project")) != instance.profile->project_key) {
    return instance_not_found(typed);
  }
  return details_reply(ledger, instance, true, now);
}

bool may_be_archived(const Ledger& ledger, const Registry& registry, std::string_view typed) {
  const std::optional<InstanceId> id = InstanceId::parse(typed);
  return id && !registry.find(*id) && ledger.log().mentions(*id);
}

Result<std::string> details_in(const Ledger& ledger, const Registry& registry, const Json& args,
                               Timestamp now) {
  const std::string& typed = text_at(args, "instance_id");
  const Instance* instance =
      TRY(only_match(matching_id(registry, typed, text_at(args, "project")), typed, now));
  return details_reply(ledger, *instance, false, now);
}

}  // namespace

void handle_list(Context& context, Request request) {
  const std::shared_ptr<Ledger> ledger = context.ledger;
  const std::optional<Timestamp> as_of = moment_asked(context, request.args);
  if (!as_of)
    return request.respond(
        list_reply(instances_in(ledger->state().registry), request.args, context.now()));
  context.chores.run(
      [ledger, args = request.args, as_of]() -> Result<std::string> {
        const Registry past = TRY(ledger->registry_at(*as_of));
        return list_reply(instances_in(past), args, *as_of);
      },
      request.respond);
}

void handle_details(Context& context, Request request) {
  const std::shared_ptr<Ledger> ledger = context.ledger;
  const Json& args = request.args;
  const Registry& live = ledger->state().registry;
  if (const std::optional<Timestamp> as_of = moment_asked(context, args)) {
    context.chores.run(
        [ledger, args, as_of]() -> Result<std::string> {
          const Registry past = TRY(ledger->registry_at(*as_of));
          if (may_be_archived(*ledger, past, text_at(args, "instance_id")))
            return archived_details(*ledger, args, *as_of);
          return details_in(*ledger, past, args, *as_of);
        },
        request.respond);
  } else if (may_be_archived(*ledger, live, text_at(args, "instance_id"))) {
    context.chores.run(
        [ledger, args, now = context.now()] { return archived_details(*ledger, args, now); },
        request.respond);
  } else {
    request.respond(details_in(*ledger, live, args, context.now()));
  }
}

Result<InstanceId> resolve_id(const Ledger& ledger, std::string_view typed,
                              std::string_view project, Timestamp now) {
  const Registry& registry = ledger.state().registry;
  if (may_be_archived(ledger, registry, typed)) return *InstanceId::parse(typed);
  Instances matches = matching_id(registry, typed);
  if (matches.size() > 1) matches = matching_id(registry, typed, project);
  return TRY(only_match(std::move(matches), typed, now))->id;
}

}  // namespace rollcall
