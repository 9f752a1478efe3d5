// rollcall without its sockets: operations in, replies out. It puts the parts together, and gives
// each handler the few that it uses. Call it on the state's thread only.
#pragma once

#include <memory>
#include <unordered_map>

#include "core/audit/signed_head.h"
#include "net/engine/eraser.h"
#include "net/engine/sweeper.h"
#include "net/handlers/export.h"
#include "net/handlers/history_queries.h"
#include "net/handlers/instances.h"
#include "net/handlers/metrics.h"
#include "net/handlers/proofs.h"
#include "net/handlers/replay.h"
#include "net/handlers/spool_drain.h"

namespace rollcall {

class Service {
 public:
  using Handler = std::function<Status(Call&)>;

  // Opens the log and folds it. The caller holds the home's lock.
  static Result<std::unique_ptr<Service>> open(const Home& home, const Config& config,
                                               const Dependencies& dependencies);

  // Appends log_started, then what waits in the spool.
  void start(std::function<void(Status)> started);
  // Waits for what is pending, and appends log_stopped.
  void stop(Task stopped);
  bool is_stopping() const { return stopping_; }

  // Checks the arguments, and runs the operation.
  void call(const Operation& operation, Json args, const Caller& caller, Respond respond);
  // query_events for callers that stream.
  Result<std::shared_ptr<Replay>> open_replay(Json args, bool live);

  // To be called every tick_interval.
  void tick();
  Duration tick_interval() const;

  // Refuses, while reports that waited are still to be read in.
  Status take_in_spool();

  void serve(const Operation& operation, Handler handler);
  // Serves it with `handle(parts..., request, call)`.
  template <class Request, class Handle, class... Parts>
  void provide(const Declared<Request>& operation, Handle handle, Parts&... parts) {
    serve(operation, [decode = operation.decode, handle, &parts...](Call& call) {
      return std::invoke(handle, parts..., decode(call.args), call);
    });
  }

  const Home home;
  const Config config;
  const Dependencies dependencies;
  const std::shared_ptr<Ledger> ledger;
  const SigningKey key;
  Hosts hosts{config, dependencies.clock, ledger};
  Committer committer{*ledger, home, dependencies.clock, dependencies.post};
  Writer writer{committer, hosts, dependencies};
  Probes probes{dependencies.clock};
  Metrics metrics{home, hosts, committer, probes};
  Workers workers{dependencies.post};
  HistoryQueries history_queries{hosts, committer, dependencies.post};
  Eraser eraser{home, hosts, committer, dependencies.post};
  // Until it is replaced, seals do not say.
  CountUnrecorded count_unrecorded = [](const events::LogSealed& seal, const WithSeal& then) {
    then(seal);
  };

 private:
  Service(Home home, Config config, Dependencies dependencies, std::shared_ptr<Ledger> ledger,
          SigningKey key);
  void provide_own();
  // Lets the operation's hint also be words of an archived conversation's title.
  void find_by_archived_title(const Operation& operation, const std::string& hint);

  Sweeper sweeper_{config.stale_after, config.archive_after, dependencies.liveness};
  SpoolDrain spool_{home, writer};
  const Proofs proofs_{hosts, key, committer, workers};
  Lists lists_{hosts, workers.chores};
  std::unordered_map<const Operation*, Handler> handlers_;
  Monotonic last_tick_ = dependencies.clock.steady();
  bool stopping_ = false;
};

}  // namespace rollcall
