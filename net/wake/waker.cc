#include "net/wake/waker.h"

#include <algorithm>

#include "net/api/operations/wake_instance.h"
#include "net/api/replies/wake.h"

namespace rollcall {
namespace {

constexpr size_t kMaxDeliveries = 256;
// So that one target which hangs cannot use up the others' share.
constexpr size_t kMaxDeliveriesToOne = 16;
constexpr std::chrono::minutes kFailureCountsFor(5);
// Gemini and Codex take an Enter that comes with the text for part of a paste.
constexpr Duration kPauseBeforeEnter(600);

// A sub-agent's dialog comes up in the pane of its idle parent.
bool takes_keys(const Registry& registry, const Instance& instance) {
  return instance.state == InstanceState::kIdle &&
         std::ranges::count(registry.open_subagents(instance), InstanceState::kWaiting,
                            &Instance::state) == 0;
}

std::string wake_reply(Seq seq, const std::string& reason, bool immediate) {
  const api::Delivery delivery = immediate ? api::Delivery::kImmediate : api::Delivery::kNextTurn;
  return encode(api::WakeReply{delivery, reason, seq});
}

}  // namespace

Waker::Waker(Routes& routes, WritePath& writes, Probes& probes, const Dependencies& dependencies)
    : writes_(writes), probes_(probes), dependencies_(dependencies) {
  routes.provide(api::wake_instance(), &Waker::handle, *this);
  probes.of[health::Component::kWake] = [this] { return health(); };
}

health::Finding Waker::health() const {
  const Monotonic now = dependencies_.clock.steady();
  bool in_use = false;
  for (const Instance& instance : writes_.ledger.state().registry.unsettled()) {
    if (instance.closed() || instance.profile->address_type.empty()) continue;
    in_use = true;
    const auto failed = failed_at_.find(instance.id);
    if (failed != failed_at_.end() && now - failed->second <= kFailureCountsFor)
      return probes_.seen_now(health::Reason::kDeliveryFailed);
  }
  return in_use ? probes_.seen_now(health::Reason::kOk)
                : health::Finding::off(health::Reason::kNotApplicable);
}

Status Waker::handle(const WakeRequest& request, const Call& call) {
  writes_.perform(request, call,
                  std::bind_front(&Waker::follow_up, this, request.policy, call.respond));
  return ok();
}

void Waker::wake(const WakeRequest& request) {
  writes_.commit(
      decide(writes_.committer.ahead(), request, writes_.queue.world()),
      std::bind_front(&Waker::follow_up, this, request.policy, [](const Result<std::string>&) {}));
}

void Waker::follow_up(events::WakePolicy policy, const Respond& respond,
                      const Result<Written>& written) {
  if (!written) return respond(written.error());
  const InstanceId id = written.value().subject;
  const Seq seq = *written.value().reply.seq;
  if (written.value().retry) return respond(reply_to_retry(id, seq));
  if (policy == events::WakePolicy::kNextTurn) return respond(wake_reply(seq, {}, false));

  // The very latest news counts, such as a permission prompt that is still on its way to the disk.
  const Instance* instance = writes_.committer.ahead().find(id);
  const Plan plan = instance ? plan_for(*instance, seq) : Plan{"no_presence"};
  if (!plan.obstacle.empty()) return respond(wake_reply(seq, plan.obstacle, false));
  under_way_.insert(id);
  deliver(*instance, plan,
          [this, id, seq, adapter = plan.route.address.adapter, respond](const Status& delivered) {
            under_way_.erase(under_way_.find(id));
            record(id, seq, adapter, delivered, respond);
          });
}

const WakeConfig::Adapter* Waker::command_for(const Address& address) const {
  const std::vector<WakeConfig::Adapter>& adapters = writes_.config.wake.adapters;
  const auto found = std::ranges::find(adapters, address.adapter, &WakeConfig::Adapter::name);
  return found == adapters.end() ? nullptr : &*found;
}

Waker::Plan Waker::plan_for(const Instance& instance, Seq seq) const {
  const auto message = std::ranges::find(instance.messages, seq, &Message::seq);
  if (message == instance.messages.end()) return {"already_taken"};
  if (instance.profile->address_type.empty()) return {"default_route"};
  const Presence::Route* route = writes_.presence.find(instance, dependencies_.clock.steady());
  if (!route) return {"no_presence"};
  const WakeConfig::Adapter* command = command_for(route->address);
  const bool types = !command && route->address.adapter == "tmux";
  if ((types || (command && command->needs_idle)) &&
      !takes_keys(writes_.committer.ahead(), instance))
    return {"not_idle"};
  if (types && (!route->owner.observable() || route->owner.shared)) return {"no_process"};
  if (types && under_way_.contains(instance.id)) return {"wake_under_way"};
  if (under_way_.size() >= kMaxDeliveries || under_way_.count(instance.id) >= kMaxDeliveriesToOne)
    return {"too_many_wakes"};
  return {{}, *route, *message};
}

void Waker::deliver(const Instance& instance, const Plan& plan, Then then) {
  const Presence::Route route = plan.route;
  const WakeConfig& config = writes_.config.wake;
  const WakeNotice notice{instance.id, plan.message.seq, instance.state};
  if (const WakeConfig::Adapter* command = command_for(route.address)) {
    in_background([=, &config] { return run_adapter(*command, route, notice, config.timeout); },
                  std::move(then));
  } else if (route.address.adapter == "webhook") {
    const WebhookNotice body{notice, plan.message.message};
    in_background([=, &config] { return post_webhook(route.address.value, body, config); },
                  std::move(then));
  } else {
    type_into_pane(instance.id, route, std::move(then));
  }
}

// Enter is what could answer a prompt or run a command, so everything is checked again before it.
void Waker::type_into_pane(const InstanceId& id, const Presence::Route& route, Then then) {
  const auto type = [route]() -> Status {
    TRY(type_phrase(TRY(find_pane(route))));
    std::this_thread::sleep_for(kPauseBeforeEnter);
    return ok();
  };
  in_background(type, [this, id, route, then = std::move(then)](const Status& typed) {
    if (!typed) return then(typed);
    const Instance* instance = writes_.committer.ahead().find(id);
    if (!instance || !takes_keys(writes_.committer.ahead(), *instance))
      return then(undelivered("not_idle"));
    in_background([route]() -> Status { return press_enter(TRY(find_pane(route))); }, then);
  });
}

void Waker::record(const InstanceId& id, Seq seq, const std::string& adapter, const Status& outcome,
                   Respond respond) {
  const std::string reason = outcome ? "" : outcome.error().message;
  const Monotonic now = dependencies_.clock.steady();
  std::erase_if(failed_at_, [&](const auto& entry) {
    return entry.first == id || now - entry.second > kFailureCountsFor;
  });
  if (!outcome) failed_at_[id] = now;

  const Draft draft = outcome ? Draft{id, events::WakeDelivered{seq, adapter}}
                              : Draft{id, events::WakeFailed{seq, adapter, reason}};
  writes_.append({draft}, [reply = wake_reply(seq, reason, reason.empty()),
                           respond = std::move(respond)](const Result<Seq>&) { respond(reply); });
}

// A retry delivers nothing again. It says what came of the first try, as far as the log tells.
std::string Waker::reply_to_retry(const InstanceId& id, Seq seq) const {
  std::string reply = wake_reply(seq, {}, false);
  int events_left = 200;
  static_cast<void>(writes_.ledger.for_each(
      {.first = seq.next(), .instance_id = id, .skip_heartbeats = true},
      [&](const EventLine& event) {
        if (event.type != events::WakeDelivered::kType && event.type != events::WakeFailed::kType)
          return --events_left > 0;
        // A delivery has a few of a failure's fields.
        const auto outcome = decode<events::WakeFailed>(event.data);
        if (outcome.wake_seq != seq || outcome.message_taken) return --events_left > 0;
        reply = wake_reply(seq, outcome.reason, event.type == events::WakeDelivered::kType);
        return false;
      }));
  return reply;
}

void Waker::in_background(std::function<Status()> job, Then then) {
  const auto place = threads_.emplace(threads_.end());
  *place =
      std::async(std::launch::async, [this, place, job = std::move(job), then = std::move(then)] {
        dependencies_.post([this, place, then, outcome = job()] {
          threads_.erase(place);
          then(outcome);
        });
      });
}

}  // namespace rollcall
