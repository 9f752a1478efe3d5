#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>

#include "eventlog/snapshots.h"
#include "net/engine/index.h"
#include "net/engine/worker.h"
#include "projections/state.h"

namespace rollcall {

// The refusal of whatever comes once a stop has begun.
Error stopping();

// One host's log, and the state folded from it.
class Ledger : public std::enable_shared_from_this<Ledger> {
 public:
  struct Options {
    LogOptions log;
    std::filesystem::path snapshots;
    bool rebuild = false;  // Discard the snapshots and the index, and fold the whole log.
    uint64_t snapshot_interval = 250'000;
    std::filesystem::path index;  // Empty for a ledger that is asked nothing of its history.
  };

  static Result<std::unique_ptr<Ledger>> open(const Options& options);
  Ledger(const Options& options, std::unique_ptr<Log> log);

  Log& log() const { return *log_; }
  Index& index() const { return index_; }

  // On the state's thread only.

  const State& state() const { return state_; }
  void apply(const Event& event) { state_.apply(event); }
  void pack_registry() { state_.registry.pack(); }
  // Applies whatever the log holds beyond the state.
  Status catch_up();
  // Has `worker` write the snapshots that are due, if any are.
  void tend_snapshots(Worker& worker);
  bool snapshot_has_failed() const { return snapshot_failed_; }
  // Has `worker` get erased words out of the snapshots, the index, the state and the log's files.
  // The old lines stay in the files until this has succeeded. One at a time.
  void forget(Worker& worker, std::function<void(Status)> done);
  Task on_refolded = [] {};  // The registry has just lost those words.
  // Makes long reads give up, and saves the state so that the next start is quick.
  void close();

  // On any thread: these read only the log and its snapshots.

  bool is_closing() const { return closing_; }
  // Calls `visit` with each event of the range, until it returns false.
  Status for_each(const Range& range, const std::function<bool(const EventLine&)>& visit) const;
  // The registry as it stood after every event up to and including `time`.
  Result<Registry> registry_at(Timestamp time) const;
  Result<Registry> registry_after(Seq last) const;
  // An instance from its own events alone, which works for one that is archived too.
  Result<Instance> recall(const InstanceId& id, Seq last = Range().last) const;
  // Null if it has none in this log.
  Result<Json> initial_context_of(const Instance& instance) const;
  std::string project_of(const InstanceId& id) const;
  // In base64. It tells one history from another.
  Result<std::string> root_at(Seq size) const;

 private:
  // A snapshot is saved only if no erasure has changed snapshots since its fold began.
  using Era = uint64_t;
  struct Refold {
    Log::ReplacedLines replaced_lines;
    Era era = 0;
    Registry registry;  // Only of the instances whose lines were replaced.
    Seq last;
    bool has_left_gap = false;  // In the snapshots of the registry.
  };
  // For some snapshots of the registry, instances as they should be there.
  using Amendments = std::map<Seq, std::vector<Instance>>;

  Status save(const Snapshots& into, Seq last, const std::string& content, Era era) const;
  Status save_latest(const State& state, Era era) const;
  Status discard_snapshots(Seq first);
  Status refold_instance(const InstanceId& id, std::span<const Seq> snapshots, Refold& refold,
                         Amendments& amendments) const;
  Status amend_snapshot(Seq last, const std::vector<Instance>& instances) const;
  Result<Refold> refold_up_to(Seq last);
  Result<Refold> fold_on(Refold refold, Seq last) const;
  void finish_forgetting(Worker& worker, Result<Refold> refold, std::function<void(Status)> done);

  const std::unique_ptr<Log> log_;
  const uint64_t snapshot_interval_;
  const Snapshots latest_;   // The whole state, for starting from.
  const Snapshots history_;  // The registry at each interval, for as_of.
  mutable Index index_;
  mutable std::mutex saving_mutex_;
  std::atomic<Era> era_ = 0;
  State state_;
  Era state_era_ = 0;
  Seq saved_;
  Seq saved_for_history_;
  bool saving_ = false;
  bool snapshot_failed_ = false;
  bool history_has_gap_ = false;
  std::atomic<bool> closing_ = false;
};

}  // namespace rollcall
