#include "net/handlers/hosts.h"

namespace rollcall {
namespace {

Json describe_self(const Hosts& hosts, const SigningKey& key, Timestamp now) {
  const Shipping& shipping = hosts.shipping;
  const uint64_t size = hosts.own->log().last().value;
  Json self = {{"host", hosts.config.host_name},
               {"self", true},
               {"status", "local"},
               {"size", size},
               {"verified_size", size},
               {"last_seen", format_time(now)},
               {"key", key.verifier().text()}};
  if (hosts.config.fleet.urls.empty()) return self;
  self.update(
      {{"status", shipping.observed && shipping.complaint.empty() ? "shipping" : "not_shipping"},
       {"shipped_size", shipping.shipped.value},
       {"lag", size - std::min(size, shipping.shipped.value)}});
  if (shipping.erasure < hosts.own->log().last_erasure()) self["erasing"] = true;
  put(self, "problem_detail", shipping.complaint);
  if (shipping.forked) self["problem"] = "fork";
  if (hosts.has_namesake())
    self.update({{"problem", "name_clash"},
                 {"problem_detail",
                  "Another daemon ships under this name; give each its own --host-name"}});
  return self;
}

Json describe_followed(const Hosts& hosts, const FollowedHost& host, Timestamp now) {
  const uint64_t verified = host.ledger ? host.ledger->state().last.value : 0;
  const uint64_t size = std::max(verified, host.announced_size);
  Json entry = {{"host", host.name},
                {"self", false},
                {"status", hosts.is_silent(host) ? "silent" : "following"},
                {"size", size},
                {"verified_size", verified},
                {"lag", size - verified},
                {"key", host.key},
                {"refused_batches", host.refused_batches}};
  // Until it is heard from here, the best that is known is when it last wrote.
  if (host.last_seen || verified > 0)
    entry["last_seen"] = format_time(
        host.last_seen ? *host.last_seen : std::min(host.ledger->state().last_time, now));
  if (host.ledger && host.ledger->log().has_replaced_lines()) entry["erasing"] = true;
  put(entry, "problem", host.problem);
  put(entry, "problem_detail", host.problem_detail);
  put(entry, "offered_key", host.offered_key);
  return entry;
}

}  // namespace

Status handle_hosts(const Hosts& hosts, const SigningKey& key, const Call& call) {
  Json all = Json::array({describe_self(hosts, key, call.now)});
  for (const auto& [name, host] : hosts.followed)
    all.push_back(describe_followed(hosts, host, call.now));
  return call.answer(dump({{"hosts", std::move(all)}}));
}

}  // namespace rollcall
