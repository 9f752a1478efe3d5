#include "net/wake/waker.h"

#include <algorithm>

#include "net/handlers/probes.h"

namespace rollcall {
namespace {

constexpr size_t kMaxDeliveries = 256;
// So that one target which hangs cannot use up the others' share.
constexpr size_t kMaxDeliveriesToOne = 16;
constexpr std::chrono::minutes kFailureCountsFor(5);
// Gemini and Codex take an Enter that comes with the text for part of a paste.
constexpr Duration kPauseBeforeEnter(600);

std::string wake_reply(Seq seq, const std::string& reason, bool immediate) {
  Json reply = {{"delivery", immediate ? "immediate" : "next_turn"}};
  put(reply, "reason", reason);
  reply["seq"] = seq.value;
  return dump(reply);
}

}  // namespace

Waker::Waker(Service& service) : context_(service.context()) {
  service.provide("wake_instance", [this](Context&, Request request) {
    wake(std::move(request.args), std::move(request.respond));
  });
  context_.probes[health::Component::kWake] = [this] { return health(); };
}

health::Finding Waker::health() const {
  const Monotonic now = context_.surroundings.clock.steady();
  bool in_use = false;
  for (const Instance& instance : context_.ledger->state().registry.all()) {
    if (instance.closed() || instance.profile->address_type.empty()) continue;
    in_use = true;
    const auto failed = failed_at_.find(instance.id);
    if (failed != failed_at_.end() && now - failed->second <= kFailureCountsFor)
      return seen_now(context_, health::Reason::kDeliveryFailed);
  }
  return in_use ? seen_now(context_, health::Reason::kOk)
                : health::Finding::off(health::Reason::kNotApplicable);
}

void Waker::wake(Json args, Respond respond) {
  perform_write(context_, operation_named("wake_instance"), std::move(args), {}, decide_wake,
                [this, respond = std::move(respond)](const Result<Written>& written) {
                  written ? follow_up(written.value(), respond) : respond(written.error());
                });
}

void Waker::follow_up(const Written& request, const Respond& respond) {
  const InstanceId id = request.subject;
  const Seq seq = *request.seq;
  const std::string& policy = text_at(request.reply, "policy");
  if (policy.empty()) return respond(reply_to_retry(id, seq));
  if (policy == "next_turn") return respond(wake_reply(seq, {}, false));

  // The very latest news counts, such as a permission prompt that is still on its way to the disk.
  const Instance* instance = context_.committer.ahead().find(id);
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
  const std::vector<WakeConfig::Adapter>& adapters = context_.config.wake.adapters;
  const auto found = std::ranges::find(adapters, address.adapter, &WakeConfig::Adapter::name);
  return found == adapters.end() ? nullptr : &*found;
}

Waker::Plan Waker::plan_for(const Instance& instance, Seq seq) const {
  const auto message = std::ranges::find(instance.messages, seq, &Message::seq);
  if (message == instance.messages.end()) return {"already_taken"};
  if (instance.profile->address_type.empty()) return {"default_route"};
  const Presence::Route* route =
      context_.presence.find(instance, context_.surroundings.clock.steady());
  if (!route) return {"no_presence"};
  const WakeConfig::Adapter* command = command_for(route->address);
  const bool types = !command && route->address.adapter == "tmux";
  if ((types || (command && command->needs_idle)) && instance.state != InstanceState::kIdle)
    return {"not_idle"};
  if (types && (!route->owner.observable() || route->owner.shared)) return {"no_process"};
  if (types && under_way_.contains(instance.id)) return {"wake_under_way"};
  if (under_way_.size() >= kMaxDeliveries || under_way_.count(instance.id) >= kMaxDeliveriesToOne)
    return {"too_many_wakes"};
  return {{}, *route, *message};
}

void Waker::deliver(const Instance& instance, const Plan& plan, Then then) {
  const Presence::Route route = plan.route;
  const WakeConfig& config = context_.config.wake;
  Json notice = {{"instance_id", instance.id.text()},
                 {"seq", plan.message.seq.value},
                 {"state", name_of(instance.state)}};
  if (const WakeConfig::Adapter* command = command_for(route.address)) {
    in_background([=, &config] { return run_adapter(*command, route, notice, config.timeout); },
                  std::move(then));
  } else if (route.address.adapter == "webhook") {
    notice["message"] = plan.message.text;
    in_background([=, &config] { return post_webhook(route.address.value, notice, config); },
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
    const Instance* instance = context_.committer.ahead().find(id);
    if (!instance || instance->state != InstanceState::kIdle) return then(undelivered("not_idle"));
    in_background([route]() -> Status { return press_enter(TRY(find_pane(route))); }, then);
  });
}

void Waker::record(const InstanceId& id, Seq seq, const std::string& adapter, const Status& outcome,
                   Respond respond) {
  const std::string reason = outcome ? "" : outcome.error().message;
  const Monotonic now = context_.surroundings.clock.steady();
  std::erase_if(failed_at_, [&](const auto& entry) {
    return entry.first == id || now - entry.second > kFailureCountsFor;
  });
  if (!outcome) failed_at_[id] = now;

  Json data = {{"wake_seq", seq.value}, {"via", adapter}};
  put(data, "reason", reason);
  const Draft draft(outcome ? events::kWakeDelivered : events::kWakeFailed, id, data);
  context_.committer.commit({{draft}},
                            [reply = wake_reply(seq, reason, reason.empty()),
                             respond = std::move(respond)](const Result<Seq>&) { respond(reply); });
}

// A retry delivers nothing again. It says what came of the first try, as far as the log tells.
std::string Waker::reply_to_retry(const InstanceId& id, Seq seq) const {
  std::string reply = wake_reply(seq, {}, false);
  int events_left = 200;
  static_cast<void>(context_.ledger->for_each(
      {.first = seq.next(), .instance_id = id, .skip_heartbeats = true},
      [&](const EventLine& event) {
        const Json data = event.type.starts_with("wake_") ? parse_stored(event.data) : Json();
        if (at(data, "wake_seq") != seq.value || has(data, "message_taken"))
          return --events_left > 0;
        reply = wake_reply(seq, text_at(data, "reason"), event.type == events::kWakeDelivered);
        return false;
      }));
  return reply;
}

void Waker::in_background(std::function<Status()> job, Then then) {
  const auto place = threads_.emplace(threads_.end());
  *place =
      std::async(std::launch::async, [this, place, job = std::move(job), then = std::move(then)] {
        context_.surroundings.post([this, place, then, outcome = job()] {
          threads_.erase(place);
          then(outcome);
        });
      });
}

}  // namespace rollcall
