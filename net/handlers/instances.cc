#include "net/handlers/instances.h"

#include "core/base/text.h"
#include "projections/registry/takeover.h"

namespace rollcall {
namespace {

using api::DetailsRequest;

Result<std::string> details_reply(const Ledger& ledger, const Instance& instance,
                                  InstanceReply details) {
  details.initial_context = TRY(ledger.initial_context_of(instance));
  return encode(api::InstanceDetails{std::move(details)});
}

Result<std::string> archived_details(const Ledger& ledger, const DetailsRequest& request,
                                     Timestamp now) {
  const std::string& typed = request.instance_id;
  const Seq last = TRY(ledger.log().seek(now + Duration(1))).previous();
  const Instance instance = TRY(ledger.recall(*InstanceId::parse(typed), last));
  if (!request.project.empty() && fold_case(request.project) != instance.profile->project_key) {
    return instance_not_found(typed);
  }
  InstanceReply details = reply_of(instance, now);
  details.archived = true;
  return details_reply(ledger, instance, std::move(details));
}

bool may_be_archived(const Ledger& ledger, const Registry& registry, std::string_view typed) {
  const std::optional<InstanceId> id = InstanceId::parse(typed);
  return id && !registry.find(*id) && ledger.log().mentions(*id);
}

Result<const Instance*> find_in(const Registry& registry, const DetailsRequest& request,
                                Timestamp now) {
  const std::string& typed = request.instance_id;
  return only_match(matching_hint(registry, typed, request.project), typed, now);
}

Result<std::string> past_details(const Ledger& ledger, const DetailsRequest& request,
                                 Timestamp as_of, const OwnPrices& prices) {
  const Registry past = TRY(ledger.registry_at(as_of));
  if (may_be_archived(ledger, past, request.instance_id))
    return archived_details(ledger, request, as_of);
  const Instance& found = *TRY(find_in(past, request, as_of));
  return details_reply(ledger, found, reply_of(found, as_of, prices));
}

Result<std::string> past_page(const Hosts& hosts, const Ledgers& ledgers,
                              const ListRequest& request, const ListCursor& cursor,
                              Timestamp as_of) {
  Roll roll;
  for (const auto& ledger : ledgers) {
    for (Instance& instance : TRY(hosts.past_of(*ledger, as_of)))
      roll.add_copy(std::move(instance));
  }
  merge_takeovers(roll);
  return list_reply(roll.all, request, cursor, {}, as_of, hosts.config.prices);
}

ListCursor before_first_page(const Ledgers& ledgers, Timestamp now) {
  constexpr size_t kMostSizes = 64;  // A cursor has to fit in a URL.
  ListCursor cursor{.at = now};
  for (const auto& ledger : ledgers) cursor.sizes.push_back(ledger->state().last.value);
  if (cursor.sizes.size() > kMostSizes) cursor.sizes.clear();
  return cursor;
}

Result<FirstOrder> first_order(const Ledgers& ledgers, const ListCursor& cursor) {
  FirstOrder order;
  for (size_t i = 0; i < ledgers.size(); ++i) {
    const Registry past =
        TRY(cursor.sizes.size() == ledgers.size() ? ledgers[i]->registry_after({cursor.sizes[i]})
                                                  : ledgers[i]->registry_at(*cursor.at));
    for (const Instance& instance : past.all()) {
      Timestamp& heard = order[instance.id.text()];
      heard = std::max(heard, instance.last_heartbeat);
    }
  }
  return order;
}

}  // namespace

Status Lists::handle(const ListRequest& request, const Call& call) {
  Ledgers ledgers = hosts_.every_ledger();
  if (!names_all_hosts(request.host)) ledgers.assign(1, TRY(hosts_.ledger_of(request.host)));
  const ListCursor start = before_first_page(ledgers, call.now);
  const ListCursor cursor = request.cursor.empty() ? start : TRY(ListCursor::parse(request.cursor));
  if (request.as_of) {
    const Timestamp latest = std::max(call.now, hosts_.own->state().last_time);
    chores_.answer(
        call.caller.left,
        [=, &hosts = hosts_, as_of = std::min(*request.as_of, latest)] {
          return past_page(hosts, ledgers, request, cursor, as_of);
        },
        call.respond);
    return ok();
  }
  const bool unmoved =
      !cursor.t || !cursor.at || (!start.sizes.empty() && cursor.sizes == start.sizes);
  if (unmoved) return call.answer(present_page(ledgers, request, cursor, {}, call.now));
  const std::string key =
      encode(ListCursor{.p = request.host, .at = cursor.at, .sizes = cursor.sizes});
  if (key == order_key_)
    return call.answer(present_page(ledgers, request, cursor, order_, call.now));
  chores_.answer(
      call.caller.left, [=] { return first_order(ledgers, cursor); },
      [=, this](Result<FirstOrder> order) {
        if (!order) return call.respond(order.error());
        order_key_ = key;
        order_ = std::move(order).value();
        call.respond(present_page(ledgers, request, cursor, order_, call.now));
      });
  return ok();
}

std::string Lists::present_page(const Ledgers& ledgers, const ListRequest& request,
                                const ListCursor& cursor, const FirstOrder& order,
                                Timestamp now) const {
  Roll roll;
  std::vector<const Registry*> registries;
  for (const auto& ledger : ledgers) registries.push_back(&ledger->state().registry);
  const std::set<std::string_view> shared = shared_ids(registries);
  Unlisted unlisted;
  for (const auto& ledger : ledgers) {
    const Registry& registry = ledger->state().registry;
    hosts_.add_instances(roll, *ledger, pointers_to(registry.unsettled()));
    hosts_.add_instances(roll, *ledger, settled_to_list(registry, request, shared, unlisted));
  }
  if (ledgers.size() > 1) merge_takeovers(roll);
  return list_reply(roll.all, request, cursor, order, now, hosts_.config.prices, unlisted);
}

Status handle_details(const Hosts& hosts, Worker& chores, const DetailsRequest& request,
                      const Call& call) {
  const std::shared_ptr<Ledger> ledger = TRY(hosts.ledger_of(request.host));
  const Registry& live = ledger->state().registry;
  const Timestamp now = call.now;
  if (request.as_of) {
    chores.answer(
        call.caller.left,
        [=, &prices = hosts.config.prices] {
          return past_details(*ledger, request, std::min(*request.as_of, now), prices);
        },
        call.respond);
  } else if (may_be_archived(*ledger, live, request.instance_id)) {
    chores.answer(
        call.caller.left, [=] { return archived_details(*ledger, request, now); }, call.respond);
  } else {
    const Instance found = hosts.seen_from_here(*ledger, *TRY(find_in(live, request, now)));
    call.respond(details_reply(*ledger, found, reply_of(found, now, hosts.config.prices)));
  }
  return ok();
}

Result<InstanceId> resolve_id(const Ledger& ledger, std::string_view typed,
                              std::string_view project, Timestamp now) {
  const Registry& registry = ledger.state().registry;
  if (may_be_archived(ledger, registry, typed)) return *InstanceId::parse(typed);
  Instances matches = matching_id(registry, typed);
  if (matches.size() != 1) matches = matching_hint(registry, typed, project);
  return TRY(only_match(std::move(matches), typed, now))->id;
}

}  // namespace rollcall
