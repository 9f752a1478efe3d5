// Private to this folder: where each instance's events are.
//
// A key for every event would cost more than the event does, since ids arrive in no order. So the
// newest positions are kept in memory, and stored now and then as one run for each instance. Those
// that a crash takes are found again from the events.
#pragma once

#include <mutex>

#include "core/base/text_map.h"
#include "core/events/line.h"
#include "eventlog/reading.h"

namespace rollcall {

class InstanceIndex {
 public:
  // On the writer's thread only.

  // Takes in the events up to `last` that it lacks.
  Status catch_up(const Database& database, Seq last);
  // Takes in the next events, once they are synced.
  void add(std::span<const EventLine> events);
  uint64_t unstored_events() const { return last_.value - stored_.value; }
  // Puts what is in memory into the batch. Call forget_stored once that is written.
  void store(const Database& database, rocksdb::WriteBatch& batch) const;
  void forget_stored();

  // On any thread.
  Status scan(const Database& database, const Range& range, const LineVisitor& visit) const;

 private:
  struct Position {
    uint64_t seq : 63;
    bool is_heartbeat : 1;
  };
  using Run = std::vector<Position>;

  static std::string encode(const Run& run);
  static Run decode(Seq last, std::string_view bytes);
  // Calls `visit` with each stored run that may hold part of the range, until it returns false.
  static Status for_each_run(const Database& database, const Range& range,
                             const std::function<bool(const Run&)>& visit);

  mutable std::mutex mutex_;  // For the writer's changes, and the others' reads.
  TextMap<Run> recent_;
  Seq stored_;  // The stored runs cover the log up to here,
  Seq last_;    // and recent_ from there to here.
};

}  // namespace rollcall
