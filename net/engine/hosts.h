// This host and those that it follows, as the state's thread knows them. net/fleet brings the news.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/home/config.h"
#include "core/os/clock.h"
#include "net/engine/ledger.h"
#include "projections/registry/takeover.h"

namespace rollcall {

struct FollowedHost {
  std::string name;
  std::string key;
  std::shared_ptr<Ledger> ledger;  // Null while the copy is not open.
  std::string head;                // The last one verified.
  std::string problem;
  std::string problem_detail;
  std::string offered_key;
  uint64_t refused_batches = 0;

  // By this machine's clocks, since the host's own may say anything.
  Monotonic known_since;
  std::optional<Monotonic> heard;
  std::optional<Timestamp> last_seen;
  uint64_t announced_size = 0;
};

struct Shipping {
  Seq shipped;
  Seq erasure;            // NATS is known to hold no words of the erasures up to this one.
  std::string complaint;  // Empty while it works.
  bool forked = false;
  std::optional<Monotonic> observed;
  std::optional<Monotonic> namesake_heard;  // Another daemon that ships under this host's name.
};

inline Duration beacon_interval(const Config& config) {
  return std::min<Duration>(config.stale_after / 4, std::chrono::seconds(2));
}

using Ledgers = std::vector<std::shared_ptr<Ledger>>;

bool names_all_hosts(std::string_view host);

struct Hosts {
  // The one that a read names, or null for this one.
  Result<const FollowedHost*> followed_named(std::string_view host) const;
  Result<std::shared_ptr<Ledger>> ledger_of(std::string_view host) const;
  // This host's first.
  Ledgers every_ledger() const;
  // The logs that may hold an instance's events, in the order in which it lived in them.
  Ledgers histories_of(const InstanceId& id) const;

  bool is_silent(const FollowedHost& host) const;
  bool is_silent(const Ledger& ledger) const;
  bool has_namesake() const;
  // As this host should show it: stale, if its own host has gone silent.
  Instance seen_from_here(const Ledger& ledger, Instance instance) const;
  // Every host's instances, with `local` for this one's, and one that was taken over shown once.
  Roll whole_fleet(const Registry& local) const;
  void add_instances(Roll& roll, const Ledger& ledger, const Instances& instances) const;
  // A log's instances as of a time. On any thread.
  Result<std::vector<Instance>> past_of(const Ledger& ledger, Timestamp as_of) const;

  // Takes in what the follower has found, and folds the copy's new events.
  void update(FollowedHost news, Worker& chores);

  const Config& config;
  const Clock& clock;
  const std::shared_ptr<Ledger> own;
  std::map<std::string, FollowedHost> followed;  // By name, with its case folded.
  Shipping shipping;
  Monotonic awake_since = clock.steady();  // The start, or the end of the last sleep.
  Task on_growth = [] {};                  // Called when a log has new events.
};

}  // namespace rollcall
