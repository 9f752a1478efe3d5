#pragma once

#include <map>

#include "net/api/operations/swarm.h"
#include "net/wake/swarm_targets.h"
#include "net/wake/waker.h"
#include "projections/registry/listing.h"

namespace rollcall {

// The watchdog: one loop over the resolved targets. It nudges the idle, and runs the recover
// command of the missing. It never waits for either, so no target can delay another.
class SwarmLane {
 public:
  // `bridge_pid` is the process that started the daemon, or 0.
  SwarmLane(const Home& home, const Hosts& hosts, WritePath& writes, Waker& waker, Probes& probes,
            int64_t bridge_pid);

  Status describe(const api::SwarmRequest& request, const Call& call);

  // To be called every swarm.interval.
  void pulse();

  health::Finding health();

 private:
  struct Memory {
    int64_t nudges = 0;
    Timestamp last_nudge;
    int64_t recoveries = 0;
    Monotonic next_recovery;
    int recover_pid = 0;  // While its command runs.
  };

  struct Finding {
    std::string_view status;
    std::string_view action = "none";  // What a pulse would do now.
    const Instance* instance = nullptr;
    size_t live_instances = 0;
  };

  using Live = std::map<std::string, Instances>;

  Live live_by_identity() const;
  SwarmTargets resolve(const Live& live);
  void check_all(bool acting);
  void act(const std::string& identity, const Finding& finding);
  Finding check(const std::string& identity, const Live& live) const;
  bool is_due_a_nudge(const Instance& instance, const Memory& memory) const;
  void nudge(const Instance& instance, Memory& memory);
  void recover(const SwarmConfig::Member& member, Memory& memory);

  const Home& home_;
  const Hosts& hosts_;
  WritePath& writes_;
  const Probes& probes_;
  const SwarmConfig& config_;
  Waker& waker_;
  const int64_t bridge_pid_;
  std::string bridge_identity_;
  std::string last_off_reason_;
  Monotonic last_pulse_;
  std::map<std::string, Memory> memories_;
};

}  // namespace rollcall
