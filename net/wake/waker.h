#pragma once

#include <future>
#include <list>
#include <map>
#include <set>

#include "net/engine/routes.h"
#include "net/engine/write_path.h"
#include "net/handlers/probes.h"
#include "net/wake/delivery.h"
#include "projections/registry/writes/messages.h"

namespace rollcall {

// Serves wakes. The message is logged first, to be handed over at the agent's next hook or
// heartbeat; delivery only tries to make that come sooner.
class Waker {
 public:
  Waker(Routes& routes, WritePath& writes, Probes& probes, const Dependencies& dependencies);

  // For rollcall's own wakes.
  void wake(const WakeRequest& request);

  health::Finding health() const;

 private:
  using Then = std::function<void(const Status&)>;

  struct Plan {
    std::string obstacle;  // Why it must wait for the next turn, if it must.
    Presence::Route route;
    Message message;
  };

  Status handle(const WakeRequest& request, const Call& call);
  void follow_up(events::WakePolicy policy, const Respond& respond, const Result<Written>& written);
  Plan plan_for(const Instance& instance, Seq seq) const;
  const WakeConfig::Adapter* command_for(const Address& address) const;
  void deliver(const Instance& instance, const Plan& plan, Then then);
  void type_into_pane(const InstanceId& id, const Presence::Route& route, Then then);
  void record(const InstanceId& id, Seq seq, const std::string& adapter, const Status& outcome,
              Respond respond);
  std::string reply_to_retry(const InstanceId& id, Seq seq) const;
  void in_background(std::function<Status()> job, Then then);

  WritePath& writes_;
  const Probes& probes_;
  const Dependencies& dependencies_;
  std::multiset<InstanceId> under_way_;
  std::map<InstanceId, Monotonic> failed_at_;  // Those whose latest delivery failed.
  std::list<std::future<void>> threads_;  // One for each step, so that no target can delay another.
};

}  // namespace rollcall
