// What handlers work with. All of it belongs to the state's thread, unless it says otherwise.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/audit/signed_head.h"
#include "core/home/config.h"
#include "net/api/health.h"
#include "net/api/operation.h"
#include "net/engine/committer.h"
#include "net/engine/followed.h"
#include "net/engine/presence.h"
#include "projections/registry/decide.h"

namespace rollcall {

// Takes the reply's body. Called exactly once, on the state's thread, and perhaps at once.
using Respond = std::function<void(Result<std::string>)>;

struct Caller {
  std::optional<int64_t> pid;      // Known for callers on the Unix socket.
  std::optional<Process> process;  // For a spooled report: its process, as its hook saw it.
};

struct Request {
  const Operation& operation;
  Json args;  // Checked.
  Caller caller;
  Respond respond;
};

// Everything that reaches the service from outside the log. Tests replace it.
struct Surroundings {
  const Clock& clock;
  Post post;
  std::function<std::string()> entropy;
  LivenessOf liveness;
  std::function<std::vector<Sighting>(const SeatSearch&, const Redactor&)> sightings =
      [](const SeatSearch&, const Redactor&) { return std::vector<Sighting>(); };
  const Medium* medium = nullptr;
  uint64_t snapshot_interval = Ledger::Options().snapshot_interval;
};

struct Context {
  Context(Home home, Config config, Surroundings surroundings, std::shared_ptr<Ledger> ledger,
          SigningKey key);

  Timestamp now() const { return committer.now(); }
  // The host that a read's arguments ask for, or null for this one.
  Result<const FollowedHost*> followed_for(const Json& args) const;
  // The log that a read's arguments ask for.
  Result<std::shared_ptr<Ledger>> ledger_for(const Json& args) const;
  // The logs that may hold an instance's events, in the order in which it lived in them.
  std::vector<std::shared_ptr<Ledger>> histories_of(const InstanceId& id) const;
  // Takes in what the follower has found, and folds the copy's new events.
  void update_followed(FollowedHost news);
  bool has_namesake() const;

  const Home home;
  const Config config;
  const Surroundings surroundings;
  const std::shared_ptr<Ledger> ledger;
  const SigningKey key;
  const Redactor redactor = config.redactor().value();
  Committer committer;
  World world;
  std::map<std::string, FollowedHost> followed;  // By name, with its case folded.
  Shipping shipping;
  Presence presence{config.stale_after, surroundings.liveness};
  Monotonic awake_since = surroundings.clock.steady();  // The start, or the end of the last sleep.
  std::vector<Task> on_growth;                          // Called when a log has new events.
  Measurements measurements;
  std::map<health::Component, std::function<health::Finding()>> probes;
  Worker reader;  // Short reads: a page of events, a proof.
  Worker chores;  // Long ones: a fold of the past, a snapshot.
  Worker backups;
};

using Handler = std::function<void(Context&, Request)>;

}  // namespace rollcall
