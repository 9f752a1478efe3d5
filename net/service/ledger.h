#pragma once

#include <memory>
#include <optional>

#include "eventlog/log.h"
#include "projections/state.h"

namespace rollcall {

// Calls `visit` with each event of the range, until it returns false.
Status for_each_event(const Log& log, const Range& range,
                      const std::function<bool(const Event&)>& visit);

// One host's log, and the state folded from it.
class Ledger {
 public:
  static Result<std::unique_ptr<Ledger>> open(const LogOptions& options);

  Log& log() const { return *log_; }

  // On the state's thread only.
  const State& state() const { return state_; }
  void apply(const Event& event) { state_.apply(event); }
  // Applies whatever the log holds beyond the state.
  Status catch_up();

  // On any thread: these read only the log.

  // The registry as it stood after every event up to and including `time`.
  Result<Registry> registry_at(Timestamp time) const;
  // An instance from its own events alone, which works for one that is archived too.
  Result<Instance> recall(const InstanceId& id, Seq last = Range().last) const;
  std::string project_of(const InstanceId& id) const;

 private:
  std::unique_ptr<Log> log_;
  State state_;
};

}  // namespace rollcall
