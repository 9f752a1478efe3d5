// rollcall without its sockets: operations in, replies out. Call it on the state's thread only.
#pragma once

#include <memory>
#include <unordered_map>

#include "net/engine/context.h"
#include "net/engine/sweeper.h"
#include "net/handlers/replay.h"
#include "net/handlers/spool_drain.h"

namespace rollcall {

class Service {
 public:
  // Opens the log and folds it. The caller holds the home's lock.
  static Result<std::unique_ptr<Service>> open(const Home& home, const Config& config,
                                               const Surroundings& surroundings);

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

  // For the operations that other folders implement.
  void provide(std::string_view operation, Handler handler);
  Context& context() { return context_; }

 private:
  Service(const Home& home, const Config& config, const Surroundings& surroundings,
          std::shared_ptr<Ledger> ledger, SigningKey key);
  void provide_own();

  Context context_;
  Sweeper sweeper_;
  SpoolDrain spool_{context_};
  std::unordered_map<const Operation*, Handler> handlers_;
  Monotonic last_tick_;
  bool stopping_ = false;
};

}  // namespace rollcall
