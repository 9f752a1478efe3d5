#include "net/handlers/hosts.h"

#include "net/api/replies/hosts.h"

namespace rollcall {
namespace {

uint64_t erased_seq_of(const Ledger& ledger) {
  return ledger.log().has_replaced_lines() ? 0 : ledger.log().last_erasure().value;
}

api::HostReply describe_self(const Hosts& hosts, const SigningKey& key, Timestamp now) {
  const Shipping& shipping = hosts.shipping;
  const uint64_t size = hosts.own->log().last().value;
  api::HostReply self{.host = hosts.config.host_name,
                      .self = true,
                      .status = "local",
                      .size = size,
                      .verified_size = size,
                      .last_seen = now,
                      .key = key.verifier().text(),
                      .erased_seq = erased_seq_of(*hosts.own)};
  if (hosts.config.fleet.urls.empty()) return self;
  self.status = shipping.observed && shipping.complaint.empty() ? "shipping" : "not_shipping";
  self.shipped_size = shipping.shipped.value;
  self.lag = size - std::min(size, shipping.shipped.value);
  self.erasing = shipping.erasure < hosts.own->log().last_erasure();
  self.problem_detail = shipping.complaint;
  if (shipping.forked) self.problem = "fork";
  if (hosts.has_namesake()) {
    self.problem = "name_clash";
    self.problem_detail = "Another daemon ships under this name; give each its own --host-name";
  }
  return self;
}

api::HostReply describe_followed(const Hosts& hosts, const FollowedHost& host, Timestamp now) {
  const uint64_t verified = host.ledger ? host.ledger->state().last.value : 0;
  const uint64_t size = std::max(verified, host.announced_size);
  api::HostReply entry{.host = host.name,
                       .status = hosts.is_silent(host) ? "silent" : "following",
                       .size = size,
                       .verified_size = verified,
                       .lag = size - verified,
                       .last_seen = host.last_seen,
                       .key = host.key,
                       .refused_batches = host.refused_batches,
                       .problem = host.problem,
                       .problem_detail = host.problem_detail,
                       .offered_key = host.offered_key,
                       .erasing = host.ledger && host.ledger->log().has_replaced_lines(),
                       .erased_seq = host.ledger ? erased_seq_of(*host.ledger) : 0};
  // Until it is heard from here, the best that is known is when it last wrote.
  if (!host.last_seen && verified > 0)
    entry.last_seen = std::min(host.ledger->state().last_time, now);
  return entry;
}

}  // namespace

Status handle_hosts(const Hosts& hosts, const SigningKey& key, const Call& call) {
  api::HostsReply reply{{describe_self(hosts, key, call.now)}};
  for (const auto& [name, host] : hosts.followed)
    reply.hosts.push_back(describe_followed(hosts, host, call.now));
  return call.answer(encode(reply));
}

}  // namespace rollcall
