#include "net/fleet/follower.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "core/text.h"

namespace rollcall {
namespace {

constexpr std::chrono::seconds kDiscoveryInterval(5);
constexpr Duration kBeaconPatience(100);
constexpr size_t kBeaconsPerStep = 10'000;

}  // namespace

Follower::Follower(Service& service, bool following)
    : context_(service.context()), link_(context_.config.fleet) {
  for (const Pin& pin : Copy::pins_in(context_.home)) adopt(pin);
  service.provide("accept_host", [this](Context& context, Request request) {
    context.chores.run(
        [this, name = text_at(request.args, "host")] { return accept_claimant(name); },
        std::move(request.respond));
  });
  if (following) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Follower::run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "follower");
  while (!stop.stop_requested()) {
    const Status stepped = step();
    // The short pause lets a waiting request have the lock.
    sleep_unless_stopped(stop, stepped ? Duration(1) : kRetryPause);
  }
}

Status Follower::step() {
  JetStream& nats = *TRY(link_.get());
  const std::scoped_lock lock(mutex_);
  const bool busy = std::ranges::any_of(hosts_, [](const auto& entry) { return entry.second.due; });
  for (size_t count = 0; count < kBeaconsPerStep; ++count) {
    const std::optional<std::string> beacon =
        nats.next_beacon(busy || count > 0 ? Duration(1) : kBeaconPatience);
    if (!beacon) break;
    hear(*beacon);
  }
  // One stream without a leader must not keep the others waiting.
  Status outcome = has_passed(next_discovery_) ? discover(nats) : ok();
  for (auto& [name, host] : hosts_) {
    if (!std::exchange(host.due, false) || !host.copy) continue;
    const Result<bool> more = host.copy->pull(nats);
    host.due = more && more.value();
    host.trouble =
        !more && has(more.error().details, "problem") ? std::optional(more.error()) : std::nullopt;
    publish(host);
  }
  return outcome;
}

Status Follower::discover(JetStream& nats) {
  next_discovery_ = deadline_in(kDiscoveryInterval);
  std::vector<StreamState> streams = TRY(nats.streams(kStreamPrefix));
  // A host that was restored has several. The newest is the one that it writes.
  std::ranges::sort(streams, std::greater(), &StreamState::created_ns);
  for (const StreamState& stream : streams) {
    if (introduced_.contains(stream.name)) continue;
    const std::optional<Batch> first = TRY(introduce(nats, stream));
    if (!first) continue;
    introduced_.insert(stream.name);
    consider({first->host, first->key, stream.created_ns});
  }
  // Beacons can be lost, and a dead host sends none.
  for (auto& [name, host] : hosts_) host.due = true;
  return ok();
}

void Follower::consider(const Pin& pin) {
  const std::string name = fold_case(pin.host);
  if (name == fold_case(context_.config.host_name) || name == "all") return;
  const auto known = hosts_.find(name);
  if (known == hosts_.end()) return adopt(pin);
  Host& host = known->second;
  if (pin.key == host.pin.key ||
      pin.stream_created_ns < host.claimant.value_or(host.pin).stream_created_ns)
    return;
  host.claimant = pin;
  publish(host);
}

void Follower::adopt(const Pin& pin) {
  Host& host = hosts_[fold_case(pin.host)] = {pin};
  Result<std::unique_ptr<Copy>> copy = Copy::open(context_.home, pin);
  if (copy) {
    host.copy = std::move(copy).value();
  } else {
    host.trouble =
        problem(problems::kCopyFailed,
                copy.error().message +
                    ". Stop the daemon and delete this copy's log and head-mark to fetch it again");
  }
  publish(host);
}

void Follower::hear(const std::string& beacon) {
  const Result<Batch> decoded = Batch::decode(beacon);
  if (!decoded || decoded.value().key == context_.key.verifier().text()) return;
  const std::string name = fold_case(decoded.value().host);
  if (name == fold_case(context_.config.host_name)) {
    return context_.surroundings.post([&context = context_] {
      context.shipping.namesake_heard = context.surroundings.clock.steady();
    });
  }
  const auto known = hosts_.find(name);
  if (known == hosts_.end() ||
      (known->second.pin.key != decoded.value().key && !known->second.claimant)) {
    next_discovery_ = std::min(next_discovery_, deadline_in(kBeaconPatience));
    return;
  }
  Host& host = known->second;
  const Result<Head> head =
      host.copy ? host.copy->reader().key().open(decoded.value().head) : invalid("No copy");
  if (!head) return;
  host.due = host.due || head.value().size > host.copy->ledger()->log().last().value;
  context_.surroundings.post([&context = context_, name, size = head.value().size] {
    FollowedHost& followed = context.followed[name];
    followed.announced_size = std::max(followed.announced_size, size);
    followed.heard = context.surroundings.clock.steady();
    followed.last_seen = context.surroundings.clock.wall();
  });
}

void Follower::publish(Host& host) {
  FollowedHost news{.name = host.pin.host, .key = host.pin.key};
  std::optional<Error> worst = host.trouble;
  if (host.copy) {
    news.ledger = host.copy->ledger();
    news.head = host.copy->head();
    news.refused_batches = host.copy->reader().refused_count();
    if (!worst) worst = host.copy->reader().refusal();
  }
  if (host.claimant) {
    news.offered_key = host.claimant->key;
    worst = problem(problems::kKeyChanged,
                    "Another log, with another key, uses this name. If the host was restored, and "
                    "offered_key is what "
                    "`rollcall key` prints there, run `rollcall hosts --accept` with its name");
  }
  if (worst)
    std::tie(news.problem, news.problem_detail) =
        std::pair(text_at(worst->details, "problem"), worst->message);
  if (std::exchange(host.last_reported, news.problem) != news.problem && worst) {
    spdlog::warn("A followed host's stream was refused ({}); `rollcall hosts` says whose",
                 news.problem);
  }
  context_.surroundings.post([&context = context_, news = std::move(news)]() mutable {
    context.update_followed(std::move(news));
  });
}

Result<std::string> Follower::accept_claimant(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto known = hosts_.find(fold_case(name));
  if (known == hosts_.end() || !known->second.claimant) {
    return fail(Code::kNotFound,
                "No followed host of that name has offered a new key; `rollcall hosts` lists them");
  }
  const Pin claimant = *known->second.claimant;
  std::weak_ptr<Ledger> old = known->second.copy ? known->second.copy->ledger() : nullptr;
  known->second.copy.reset();
  publish(known->second);
  // RocksDB knows a database by its path, so the old copy must be closed before the new one opens.
  for (const Deadline give_up = deadline_in(std::chrono::seconds(3)); !old.expired();
       std::this_thread::sleep_for(Duration(10))) {
    if (has_passed(give_up))
      return fail(Code::kOverloaded,
                  "That host's copy is being read; end any live tail of it, and try again");
  }
  TRY(Copy::retire(context_.home, claimant.host));
  adopt(claimant);
  return dump({{"host", claimant.host}, {"key", claimant.key}});
}

}  // namespace rollcall
