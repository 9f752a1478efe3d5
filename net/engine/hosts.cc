#include "net/engine/hosts.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

Instance silenced(Instance instance) {
  if (instance.closed() || instance.process_ended()) return instance;
  instance.status = InstanceStatus::kStale;
  instance.reason = reasons::kHostSilent;
  return instance;
}

}  // namespace

bool names_all_hosts(std::string_view host) { return ascii_lower(host) == "all"; }

Result<const FollowedHost*> Hosts::followed_named(std::string_view host) const {
  const std::string name = fold_case(host);
  if (name.empty() || name == fold_case(config.host_name)) return nullptr;
  if (name == "all")
    return invalid("'host' must name one host here; only lists and activity take all")
        .with("field", "host");
  const auto found = followed.find(name);
  if (found == followed.end())
    return fail(Code::kNotFound, "No such host is followed; `rollcall hosts` lists them")
        .with("field", "host");
  if (!found->second.ledger || found->second.head.empty()) {
    return fail(Code::kUnavailable,
                "Nothing of that host's log is verified here yet; `rollcall hosts` may say why");
  }
  return &found->second;
}

Result<std::shared_ptr<Ledger>> Hosts::ledger_of(std::string_view host) const {
  const FollowedHost* other = TRY(followed_named(host));
  return other ? other->ledger : own;
}

Ledgers Hosts::histories_of(const InstanceId& id) const {
  Ledgers histories;
  const auto add = [&](const std::shared_ptr<Ledger>& one) {
    if (!one || !one->log().mentions(id)) return;
    bool born_there = false;
    static_cast<void>(one->for_each({.instance_id = id}, [&](const EventLine& first) {
      born_there = first.type == events::Registered::kType;
      return false;
    }));
    histories.insert(born_there ? histories.begin() : histories.end(), one);
  };
  for (const auto& [name, host] : followed) add(host.ledger);
  add(own);
  return histories;
}

void Hosts::update(FollowedHost news, Worker& chores) {
  const auto [place, is_new] = followed.try_emplace(fold_case(news.name));
  FollowedHost& host = place->second;
  news.known_since = clock.steady();
  if (host.key == news.key) {
    std::tie(news.known_since, news.heard, news.last_seen, news.announced_size) =
        std::tie(host.known_since, host.heard, host.last_seen, host.announced_size);
  }
  host = std::move(news);
  if (!host.ledger || host.ledger->state().last == host.ledger->log().last() ||
      !host.ledger->catch_up())
    return;
  host.ledger->tend_snapshots(chores);
  on_growth();
}

bool Hosts::has_namesake() const {
  return shipping.namesake_heard &&
         clock.steady() - *shipping.namesake_heard < std::chrono::seconds(10);
}

Ledgers Hosts::every_ledger() const {
  std::vector ledgers = {own};
  for (const auto& [name, host] : followed) {
    if (host.ledger) ledgers.push_back(host.ledger);
  }
  return ledgers;
}

bool Hosts::is_silent(const FollowedHost& host) const {
  const Monotonic now = clock.steady();
  // One that has never been heard gets only as long as a few beacons take.
  if (!host.heard)
    return now - host.known_since > std::min<Duration>(config.stale_after, std::chrono::seconds(6));
  return now - std::max(*host.heard, awake_since) > config.stale_after;
}

bool Hosts::is_silent(const Ledger& ledger) const {
  return std::ranges::any_of(std::views::values(followed), [&](const FollowedHost& host) {
    return host.ledger.get() == &ledger && is_silent(host);
  });
}

Instance Hosts::seen_from_here(const Ledger& ledger, Instance instance) const {
  return is_silent(ledger) ? silenced(std::move(instance)) : instance;
}

// One that was active then, in another host's log that had long been quiet, had lost its daemon.
Result<std::vector<Instance>> Hosts::past_of(const Ledger& ledger, Timestamp as_of) const {
  const Registry past = TRY(ledger.registry_at(as_of));
  const Log& log = ledger.log();
  const bool quiet = &ledger != own.get() && TRY(log.seek(as_of - config.stale_after)) ==
                                                 TRY(log.seek(as_of + Duration(1)));
  std::vector<Instance> seen;
  for (const Instance& instance : past.all())
    seen.push_back(quiet && instance.status == InstanceStatus::kActive ? silenced(instance)
                                                                       : instance);
  return seen;
}

void Hosts::add_instances(Roll& roll, const Ledger& ledger, const Instances& instances) const {
  const bool silent = is_silent(ledger);
  for (const Instance* instance : instances) {
    if (silent && !instance->closed()) {
      roll.add_copy(silenced(*instance));
    } else {
      roll.all.push_back(instance);
    }
  }
}

Roll Hosts::whole_fleet(const Registry& local) const {
  Roll roll{pointers_to(local.all())};
  for (const auto& [name, host] : followed) {
    if (host.ledger)
      add_instances(roll, *host.ledger, pointers_to(host.ledger->state().registry.all()));
  }
  merge_takeovers(roll);
  return roll;
}

}  // namespace rollcall
