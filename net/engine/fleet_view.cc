#include "net/engine/fleet_view.h"

#include "core/base/text.h"
#include "projections/registry/takeover.h"

namespace rollcall {
namespace {

Instance silenced(Instance instance) {
  if (instance.closed() || instance.process_ended()) return instance;
  instance.status = InstanceStatus::kStale;
  instance.reason = reasons::kHostSilent;
  return instance;
}

Json describe_self(const Context& context) {
  const Shipping& shipping = context.shipping;
  const uint64_t size = context.ledger->log().last().value;
  Json self = {{"host", context.config.host_name},
               {"self", true},
               {"status", "local"},
               {"size", size},
               {"verified_size", size},
               {"last_seen", format_time(context.now())},
               {"key", context.key.verifier().text()}};
  if (context.config.fleet.urls.empty()) return self;
  self.update(
      {{"status", shipping.observed && shipping.complaint.empty() ? "shipping" : "not_shipping"},
       {"shipped_size", shipping.shipped.value},
       {"lag", size - std::min(size, shipping.shipped.value)}});
  put(self, "problem_detail", shipping.complaint);
  if (shipping.forked) self["problem"] = "fork";
  if (context.has_namesake())
    self.update({{"problem", "name_clash"},
                 {"problem_detail",
                  "Another daemon ships under this name; give each its own --host-name"}});
  return self;
}

Json describe_followed(const Context& context, const FollowedHost& host) {
  const uint64_t verified = host.ledger ? host.ledger->state().last.value : 0;
  const uint64_t size = std::max(verified, host.announced_size);
  Json entry = {{"host", host.name},
                {"self", false},
                {"status", is_silent(context, host) ? "silent" : "following"},
                {"size", size},
                {"verified_size", verified},
                {"lag", size - verified},
                {"key", host.key},
                {"refused_batches", host.refused_batches}};
  // Until it is heard from here, the best that is known is when it last wrote.
  if (host.last_seen || verified > 0)
    entry["last_seen"] = format_time(
        host.last_seen ? *host.last_seen : std::min(host.ledger->state().last_time, context.now()));
  put(entry, "problem", host.problem);
  put(entry, "problem_detail", host.problem_detail);
  put(entry, "offered_key", host.offered_key);
  return entry;
}

}  // namespace

bool asks_for_all_hosts(const Json& args) {
  return ascii_lower(text_at(args, "host")) == kAllHosts;
}

std::vector<std::shared_ptr<Ledger>> every_ledger(const Context& context) {
  std::vector ledgers = {context.ledger};
  for (const auto& [name, host] : context.followed) {
    if (host.ledger) ledgers.push_back(host.ledger);
  }
  return ledgers;
}

bool is_silent(const Context& context, const FollowedHost& host) {
  const Monotonic now = context.surroundings.clock.steady();
  // One that has never been heard gets only as long as a few beacons take.
  if (!host.heard)
    return now - host.known_since >
           std::min<Duration>(context.config.stale_after, std::chrono::seconds(6));
  return now - std::max(*host.heard, context.awake_since) > context.config.stale_after;
}

Instance seen_from_here(const Context& context, const Ledger& ledger, Instance instance) {
  for (const auto& [name, host] : context.followed) {
    if (host.ledger.get() == &ledger && is_silent(context, host))
      return silenced(std::move(instance));
  }
  return instance;
}

Result<std::vector<Instance>> past_of_other_host(const Ledger& ledger, Timestamp as_of,
                                                 Duration stale_after) {
  const Registry past = TRY(ledger.registry_at(as_of));
  const Log& log = ledger.log();
  const bool quiet = TRY(log.seek(as_of - stale_after)) == TRY(log.seek(as_of + Duration(1)));
  std::vector<Instance> seen;
  for (const Instance& instance : past.all())
    seen.push_back(quiet && instance.status == InstanceStatus::kActive ? silenced(instance)
                                                                       : instance);
  return seen;
}

std::vector<Instance> whole_fleet(const Context& context, const Registry& local) {
  std::vector<Instance> all(local.all().begin(), local.all().end());
  for (const auto& [name, host] : context.followed) {
    if (!host.ledger) continue;
    const bool silent = is_silent(context, host);
    for (const Instance& instance : host.ledger->state().registry.all())
      all.push_back(silent ? silenced(instance) : instance);
  }
  return merge_takeovers(std::move(all));
}

void handle_hosts(Context& context, const Request& request) {
  Json hosts = Json::array({describe_self(context)});
  for (const auto& [name, host] : context.followed)
    hosts.push_back(describe_followed(context, host));
  request.respond(dump({{"hosts", std::move(hosts)}}));
}

}  // namespace rollcall
