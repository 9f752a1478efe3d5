// rollcall without its sockets: operations in, replies out. It puts the parts together, and gives
// each handler the few that it uses, as the daemon does for its other parts. Call it on the state's
// thread only.
#pragma once

#include <memory>

#include "core/audit/signed_head.h"
#include "net/engine/eraser.h"
#include "net/engine/routes.h"
#include "net/engine/sweeper.h"
#include "net/handlers/export.h"
#include "net/handlers/history_queries.h"
#include "net/handlers/instances.h"
#include "net/handlers/metrics.h"
#include "net/handlers/proofs.h"
#include "net/handlers/replay.h"
#include "net/handlers/spool_drain.h"
#include "net/handlers/stamper.h"

namespace rollcall {

class Service {
 public:
  // Opens the log and folds it. The caller holds the home's lock.
  static Result<std::unique_ptr<Service>> open(const Home& home, const Config& config,
                                               const Dependencies& dependencies);

  // Appends log_started, then what waits in the spool.
  void start(std::function<void(Status)> started);
  // Waits for what is pending, and appends log_stopped.
  void stop(Task stopped);

  // query_events for callers that stream.
  Result<std::shared_ptr<Replay>> open_replay(const Arguments& args, bool live);

  // To be called every tick_interval.
  void tick();
  Duration tick_interval() const;

  const Home home;
  const Config config;
  const Dependencies dependencies;
  const std::shared_ptr<Ledger> ledger;
  const SigningKey key;
  Hosts hosts{config, dependencies.clock, ledger};
  Committer committer{*ledger, home, dependencies.clock, dependencies.post};
  WritePath writes{committer, hosts, dependencies};
  Routes routes{committer};
  SpoolDrain spool{home, writes};
  Probes probes{dependencies.clock};
  Metrics metrics{home, hosts, committer, probes};
  Workers workers{dependencies.post};
  HistoryQueries history_queries{hosts, committer, dependencies.post};
  Eraser eraser{home, hosts, writes, dependencies.post};
  // Until it is replaced, seals do not say.
  CountUnrecorded count_unrecorded = [](const events::LogSealed& seal, const WithSeal& then) {
    then(seal);
  };

 private:
  Service(Home home, Config config, Dependencies dependencies, std::shared_ptr<Ledger> ledger,
          SigningKey key);
  void provide_writes();
  void provide_reads();
  void provide_status();
  // As Routes::provide. The request's `hint` may also be words of an archived conversation's title.
  template <class Request, class Handle, class... Parts>
  void provide_with_hint(const Declared<Request>& operation, std::string Request::* hint,
                         Handle handle, Parts&... parts);

  Sweeper sweeper_{config.stale_after, config.archive_after, dependencies.liveness};
  const Proofs proofs_{hosts, key, committer, writes.gate, workers};
  Stamper stamper_{home, proofs_, probes, dependencies.post};
  Lists lists_{hosts, workers.chores};
  Monotonic last_tick_ = dependencies.clock.steady();
};

}  // namespace rollcall
