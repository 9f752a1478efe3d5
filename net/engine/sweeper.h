#pragma once

#include <deque>
#include <functional>
#include <set>
#include <vector>

#include "projections/registry/decision.h"

namespace rollcall {

// The one place where instances are found stale or are archived. It says so in events, so that
// history shows what the live list did.
class Sweeper {
 public:
  Sweeper(Duration stale_after, Duration archive_after, LivenessOf liveness);

  // Notes that the log has reached `last`. Timeouts are measured from these notes, on the monotonic
  // clock, because the times in events can stand still or jump.
  void note(Seq last, Monotonic now);
  // Gives everybody a whole stale_after from now in which to report.
  void forgive(Seq last, Monotonic now);

  // A bounded number of events; the rest are found next time.
  std::vector<Draft> sweep(const Registry& registry, Monotonic steady, Timestamp now);

 private:
  struct Note {
    Seq last;
    Monotonic first_time;
    Monotonic last_time;
  };

  std::vector<Draft> check_processes(const Registry& registry);
  bool has_settled(const Instance& instance, Ending ending);

  const Duration stale_after_;
  const Duration archive_after_;
  const LivenessOf liveness_;
  std::deque<Note> notes_;
  Seq overdue_;  // Events up to this one are more than stale_after old.
  Monotonic next_process_check_;
  Timestamp first_archiving_;  // No closed instance is due before, so the settled need no look.
  size_t process_turn_ = 0;
  std::set<InstanceId> missed_once_;
};

}  // namespace rollcall
