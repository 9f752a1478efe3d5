#include "net/engine/context.h"

#include "core/base/text.h"

namespace rollcall {

Context::Context(Home home, Config config, Surroundings surroundings,
                 std::shared_ptr<Ledger> ledger, SigningKey key)
    : home(std::move(home)),
      config(std::move(config)),
      surroundings(std::move(surroundings)),
      ledger(std::move(ledger)),
      key(std::move(key)),
      committer(*this->ledger, this->home, this->surroundings.clock, this->surroundings.post),
      world{this->config.host_name,
            {},
            this->surroundings.entropy,
            [this](const InstanceId& id) { return !histories_of(id).empty(); },
            this->surroundings.liveness,
            [this](const SeatSearch& search) {
              return this->surroundings.sightings(search, redactor);
            }},
      reader("reader", Worker::Priority::kLow, this->surroundings.post),
      chores("chores", Worker::Priority::kLow, this->surroundings.post),
      backups("backups", Worker::Priority::kLow, this->surroundings.post) {
  committer.on_synced = [this] {
    for (const Task& task : on_growth) task();
  };
}

Result<const FollowedHost*> Context::followed_for(const Json& args) const {
  if (!has(args, "host")) return nullptr;
  const std::string name = fold_case(text_at(args, "host"));
  if (name == fold_case(config.host_name)) return nullptr;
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

Result<std::shared_ptr<Ledger>> Context::ledger_for(const Json& args) const {
  const FollowedHost* host = TRY(followed_for(args));
  return host ? host->ledger : ledger;
}

std::vector<std::shared_ptr<Ledger>> Context::histories_of(const InstanceId& id) const {
  std::vector<std::shared_ptr<Ledger>> histories;
  const auto add = [&](const std::shared_ptr<Ledger>& one) {
    if (!one || !one->log().mentions(id)) return;
    bool born_there = false;
    static_cast<void>(one->for_each({.instance_id = id}, [&](const EventLine& first) {
      born_there = first.type == events::kRegistered;
      return false;
    }));
    histories.insert(born_there ? histories.begin() : histories.end(), one);
  };
  for (const auto& [name, host] : followed) add(host.ledger);
  add(ledger);
  return histories;
}

void Context::update_followed(FollowedHost news) {
  const auto [place, is_new] = followed.try_emplace(fold_case(news.name));
  FollowedHost& host = place->second;
  news.known_since = surroundings.clock.steady();
  if (host.key == news.key) {
    std::tie(news.known_since, news.heard, news.last_seen, news.announced_size) =
        std::tie(host.known_since, host.heard, host.last_seen, host.announced_size);
  }
  host = std::move(news);
  if (!host.ledger || host.ledger->state().last == host.ledger->log().last() ||
      !host.ledger->catch_up())
    return;
  host.ledger->tend_snapshots(chores);
  committer.on_synced();
}

bool Context::has_namesake() const {
  return shipping.namesake_heard &&
         surroundings.clock.steady() - *shipping.namesake_heard < std::chrono::seconds(10);
}

}  // namespace rollcall
