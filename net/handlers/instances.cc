#include "net/handlers/instances.h"

#include "core/base/text.h"
#include "net/engine/fleet_view.h"
#include "projections/registry/listing.h"
#include "projections/registry/takeover.h"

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

Result<const Instance*> find_in(const Registry& registry, const Json& args, Timestamp now) {
  const std::string& typed = text_at(args, "instance_id");
  return only_match(matching_id(registry, typed, text_at(args, "project")), typed, now);
}

Result<std::string> past_details(const Ledger& ledger, const Json& args, Timestamp as_of) {
  const Registry past = TRY(ledger.registry_at(as_of));
  if (may_be_archived(ledger, past, text_at(args, "instance_id")))
    return archived_details(ledger, args, as_of);
  return details_reply(ledger, *TRY(find_in(past, args, as_of)), false, as_of);
}

Result<std::string> list_of(const std::vector<Instance>& instances, const Json& args,
                            Timestamp now) {
  Instances pointers;
  for (const Instance& instance : instances) pointers.push_back(&instance);
  return list_reply(std::move(pointers), args, now);
}

Result<std::string> past_list(const Context& context,
                              const std::vector<std::shared_ptr<Ledger>>& ledgers, const Json& args,
                              Timestamp as_of) {
  std::vector<Instance> all;
  for (const auto& ledger : ledgers) {
    if (ledger == context.ledger) {
      const Registry past = TRY(ledger->registry_at(as_of));
      all.insert(all.end(), past.all().begin(), past.all().end());
    } else {
      std::ranges::move(TRY(past_of_other_host(*ledger, as_of, context.config.stale_after)),
                        std::back_inserter(all));
    }
  }
  return list_of(merge_takeovers(std::move(all)), args, as_of);
}

}  // namespace

void handle_list(Context& context, const Request& request) {
  const Json& args = request.args;
  const bool all = asks_for_all_hosts(args);
  const Result<std::shared_ptr<Ledger>> ledger = all ? context.ledger : context.ledger_for(args);
  if (!ledger) return request.respond(ledger.error());
  const Registry& registry = ledger.value()->state().registry;

  if (const std::optional<Timestamp> as_of = moment_asked(context, args)) {
    const std::vector ledgers = all ? every_ledger(context) : std::vector{ledger.value()};
    context.chores.run(
        [&context, ledgers, args, as_of] { return past_list(context, ledgers, args, *as_of); },
        request.respond);
  } else if (all) {
    request.respond(list_of(whole_fleet(context, registry), args, context.now()));
  } else if (ledger.value() == context.ledger) {
    request.respond(list_reply(instances_in(registry), args, context.now()));
  } else {
    std::vector<Instance> seen;
    for (const Instance& instance : registry.all())
      seen.push_back(seen_from_here(context, *ledger.value(), instance));
    request.respond(list_of(seen, args, context.now()));
  }
}

void handle_details(Context& context, const Request& request) {
  const Json& args = request.args;
  const Result<std::shared_ptr<Ledger>> asked = context.ledger_for(args);
  if (!asked) return request.respond(asked.error());
  const std::shared_ptr<Ledger>& ledger = asked.value();
  const Registry& live = ledger->state().registry;
  if (const std::optional<Timestamp> as_of = moment_asked(context, args)) {
    context.chores.run([ledger, args, as_of] { return past_details(*ledger, args, *as_of); },
                       request.respond);
  } else if (may_be_archived(*ledger, live, text_at(args, "instance_id"))) {
    context.chores.run(
        [ledger, args, now = context.now()] { return archived_details(*ledger, args, now); },
        request.respond);
  } else if (const Result<const Instance*> found = find_in(live, args, context.now())) {
    request.respond(details_reply(*ledger, seen_from_here(context, *ledger, *found.value()), false,
                                  context.now()));
  } else {
    request.respond(found.error());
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
