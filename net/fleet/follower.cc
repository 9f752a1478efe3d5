#include "net/fleet/follower.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "core/base/text.h"
#include "net/api/operations/hosts.h"
#include "net/api/replies/hosts.h"

namespace rollcall {
namespace {

constexpr std::chrono::seconds kDiscoveryInterval(5);
constexpr Duration kBeaconPatience(100);
// Opening a large fleet's copies must keep neither local agents nor beacons waiting.
constexpr size_t kCopiesOpenedAtOnce = 16;
constexpr size_t kBeaconsPerStep = 10'000;
constexpr size_t kMaxHosts = 1024;  // Each copy is an open database.

}  // namespace

Follower::Follower(const Home& home, const SigningKey& own_key, Hosts& hosts, Routes& routes,
                   Workers& workers, bool following)
    : home_(home),
      own_key_(own_key.verifier().text()),
      post_(workers.post),
      known_(hosts),
      chores_(workers.chores),
      link_(known_.config.fleet),
      requests_("accepts", Worker::Priority::kNormal, post_) {
  for (const Pin& pin : Copy::pins_in(home_)) adopt(pin);
  routes.provide(api::accept_host(), [this](const api::AcceptRequest& request, const Call& call) {
    requests_.run([this, request] { return accept_claimant(request.host); }, call.respond);
    return ok();
  });
  open_copies();
  thread_ = std::jthread([this, following](const std::stop_token& stop) { run(stop, following); });
}

void Follower::run(const std::stop_token& stop, bool following) {
  pthread_setname_np(pthread_self(), "follower");
  while (!stop.stop_requested()) {
    const bool all_open = open_copies();
    if (all_open && !following) return;
    const bool stepped = following && step();
    // The short pause lets a waiting request have the lock.
    sleep_unless_stopped(stop, stepped || !all_open ? Duration(1) : kRetryPause);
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
    if (!host.copy) host.due = false;
    if (!host.due) continue;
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
  // Beacons can be lost, and a dead host sends none.
  for (auto& [name, host] : hosts_) host.due = true;
  std::vector<StreamState> streams = TRY(nats.streams(kStreamPrefix));
  forget_all_but(streams);
  // A host that was restored has several. The newest is the one that it writes.
  std::ranges::sort(streams, std::greater(), &StreamState::created_ns);
  for (const StreamState& stream : streams) {
    const auto known = introduced_.find(stream.name);
    if (stream.last == 0 || (known != introduced_.end() && known->second)) continue;
    const Result<std::optional<Batch>> first = introduce(nats, stream);
    if (!first) continue;
    if (const std::optional<Batch>& batch = first.value()) {
      consider(*(introduced_[stream.name] = Pin{batch->host, batch->key, stream.created_ns}));
    } else if (introduced_.try_emplace(stream.name).second) {
      spdlog::warn("The stream {} was refused: it does not begin with a signed batch",
                   printable(stream.name));
    }
  }
  return ok();
}

// Deleting a stream withdraws its claim to a name.
void Follower::forget_all_but(const std::vector<StreamState>& streams) {
  std::erase_if(introduced_, [&](const auto& entry) {
    const auto& [stream, pin] = entry;
    if (std::ranges::find(streams, stream, &StreamState::name) != streams.end()) return false;
    const auto host = pin ? hosts_.find(fold_case(pin->host)) : hosts_.end();
    if (host != hosts_.end() && host->second.claimant && host->second.claimant->key == pin->key)
      host->second.claimant.reset();
    return true;
  });
}

void Follower::consider(const Pin& pin) {
  const std::string name = fold_case(pin.host);
  // A host that is renamed keeps its key, and is still known by its first name.
  if (name == fold_case(known_.config.host_name) || name == "all" || pin.key == own_key_ ||
      host_with(pin.key))
    return;
  const auto known = hosts_.find(name);
  if (known == hosts_.end()) {
    if (hosts_.size() < kMaxHosts) return adopt(pin);
    return spdlog::warn("A new host is not followed, as {} are already", kMaxHosts);
  }
  Host& host = known->second;
  if (pin.stream_created_ns < host.claimant.value_or(host.pin).stream_created_ns) return;
  host.claimant = pin;
  publish(host);
}

void Follower::adopt(const Pin& pin) { publish(hosts_[fold_case(pin.host)] = {pin}); }

// Opens a few. True once none is left.
bool Follower::open_copies() {
  const std::scoped_lock lock(mutex_);
  size_t opened = 0;
  for (auto& [name, host] : hosts_) {
    if (!host.awaits_opening) continue;
    if (opened++ == kCopiesOpenedAtOnce) return false;
    open_copy(host);
  }
  return true;
}

void Follower::open_copy(Host& host) {
  host.awaits_opening = false;
  host.due = true;
  Result<std::unique_ptr<Copy>> copy = Copy::open(home_, host.pin);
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
  if (!decoded || decoded.value().key == own_key_) return;
  const std::string name = fold_case(decoded.value().host);
  Host* const sender = host_with(decoded.value().key);
  if (name == fold_case(known_.config.host_name)) {
    post_([&hosts = known_] { hosts.shipping.namesake_heard = hosts.clock.steady(); });
  } else if (!sender && !is_introduced(decoded.value().key)) {
    next_discovery_ = std::min(next_discovery_, deadline_in(kBeaconPatience));
  }
  if (!sender) return;
  Host& host = *sender;
  const Result<VerifierKey> key = VerifierKey::parse(host.pin.key);
  const Result<Head> head = key ? key.value().open(decoded.value().head) : key.error();
  if (!head) return;
  if (host.copy && head.value().size > host.copy->ledger()->log().last().value) host.due = true;
  post_([&hosts = known_, name = fold_case(host.pin.host), size = head.value().size] {
    FollowedHost& followed = hosts.followed[name];
    followed.announced_size = std::max(followed.announced_size, size);
    followed.heard = hosts.clock.steady();
    followed.last_seen = hosts.clock.wall();
  });
}

Follower::Host* Follower::host_with(const std::string& key) {
  const auto found =
      std::ranges::find_if(hosts_, [&](const auto& entry) { return entry.second.pin.key == key; });
  return found == hosts_.end() ? nullptr : &found->second;
}

bool Follower::is_introduced(const std::string& key) const {
  const Result<VerifierKey> parsed = VerifierKey::parse(key);
  if (!parsed) return true;
  const std::string first_name = stream_of(parsed.value().origin());
  const auto stream = introduced_.lower_bound(first_name);
  return stream != introduced_.end() && stream->first.starts_with(first_name);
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
                    "offered_key is what `rollcall key` prints there, run `rollcall hosts "
                    "--accept` with its name");
  }
  if (worst)
    std::tie(news.problem, news.problem_detail) =
        std::pair(text_at(worst->details, "problem"), worst->message);
  if (host.last_reported != news.problem && worst) {
    spdlog::warn("A followed host's stream was refused ({}); `rollcall hosts` says whose",
                 news.problem);
  }
  host.last_reported = news.problem;
  post_([&hosts = known_, &chores = chores_, news = std::move(news)]() mutable {
    hosts.update(std::move(news), chores);
  });
}

// Takes the copy out of service, and waits for those who are reading it. False if they go on.
bool Follower::release_readers(Host& host) {
  if (!host.copy) return true;
  std::unique_ptr<Copy> copy = std::move(host.copy);
  publish(host);
  if (copy->close_within(std::chrono::seconds(3))) return true;
  host.copy = std::move(copy);
  publish(host);
  return false;
}

Result<std::string> Follower::accept_claimant(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto known = hosts_.find(fold_case(name));
  if (known == hosts_.end() || !known->second.claimant) {
    return fail(Code::kNotFound,
                "No followed host of that name has offered a new key; `rollcall hosts` lists them");
  }
  const Pin claimant = *known->second.claimant;
  // RocksDB knows a database by its path, so the old copy must be closed before the new one opens.
  if (!release_readers(known->second)) {
    return fail(Code::kOverloaded,
                "That host's copy is being read; end any live tail of it, and try again");
  }
  TRY(Copy::retire(home_, claimant.host));
  open_copy(known->second = {claimant});
  return encode(api::AcceptedHost{claimant.host, claimant.key});
}

}  // namespace rollcall
