#include "net/notify/notifier.h"

#include <csignal>

#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include "projections/registry/instance_reply.h"

namespace rollcall {
namespace {

// The agents of one terminal are not all found lost at the same look.
constexpr Duration kLossesSettle(1500);
constexpr std::chrono::seconds kLongestCommand(30);
constexpr size_t kMostAtOnce = 32;

// What the notify command reads.
struct CommandNotice {
  std::string reason;
  InstanceReply instance;  // The first of them.
  std::vector<InstanceReply> instances;
  std::optional<PlanLimit> limit;
};
BOOST_DESCRIBE_STRUCT(CommandNotice, (), (reason, instance, instances, limit))

// Empty if it gives no notice.
std::string_view reason_for(const Instance& instance, const NotifyConfig& config) {
  if (instance.lost()) return instance.profile->seat.one_shot ? "" : "lost";
  switch (instance.needs_you()) {
    case Need::kPermission:
    case Need::kQuestion:
      return "waiting";
    case Need::kFailed:
      return std::ranges::count(config.on, "failed") > 0 ? "failed" : "turn_ended";
    case Need::kDone:
      return "turn_ended";
    case Need::kCutOff:  // The person has only just brought it back.
    case Need::kNone:
      break;
  }
  return {};
}

// Those that still hold, by when each came about.
using Occasions = std::multimap<Timestamp, Occasion>;

Occasions occasions_after(Timestamp told, const std::string& reason, const Registry& registry,
                          const NotifyConfig& config) {
  Occasions found;
  if (reason == "limit") {
    for (const PlanLimits::Entry& limit : registry.plan_limits().entries) {
      const Instance* teller = limit.near_at > told ? registry.find(limit.near_seen_by) : nullptr;
      if (teller) found.emplace(*limit.near_at, Occasion{reason, {teller}, limit});
    }
    return found;
  }
  for (const Instance& instance : registry.unsettled()) {
    const Timestamp time = instance.lost() ? instance.ended_at : instance.state_since;
    if (time > told && reason_for(instance, config) == reason)
      found.emplace(time, Occasion{reason, {&instance}});
  }
  return found;
}

}  // namespace

Notifier::Notifier(const Home& home, const Hosts& hosts, Measurements& measured, Post post)
    : file_(home.notified()),
      hosts_(hosts),
      measured_(measured),
      told_(decode<Told>(read_trimmed(file_))),
      worker_("notices", Worker::Priority::kLow, std::move(post)) {
  // What was so before notices were asked for is no news.
  for (const std::string& reason : hosts.config.notify.on)
    told_.emplace(reason, hosts.own->state().last_time);
}

void Notifier::tick() {
  reap();
  const Told before = told_;
  for (const std::string& reason : hosts_.config.notify.on) tell_of(reason);
  if (told_ != before)
    worker_.submit(
        [file = file_, text = encode(told_)] { static_cast<void>(write_file(file, text)); });
}

void Notifier::tell_of(const std::string& reason) {
  const NotifyConfig& config = hosts_.config.notify;
  Timestamp& told = told_[reason];
  // Or a clock that was once ahead would silence all until that date.
  told = true_date(told, hosts_.clock.wall());
  const Occasions occasions = occasions_after(told, reason, hosts_.own->state().registry, config);
  const bool together = reason == "lost";
  const Timestamp due =
      hosts_.clock.wall() - std::max(config.after, together ? kLossesSettle : Duration(1));
  Occasion all{reason};
  for (const auto& [time, occasion] : occasions) {
    if ((together ? occasions.begin()->first : time) > due) break;
    told = time;
    if (together) {
      all.instances.push_back(occasion.instances[0]);
    } else {
      tell(occasion);
    }
  }
  if (!all.instances.empty()) tell(all);
}

void Notifier::tell(const Occasion& occasion) {
  const Words& command = hosts_.config.notify.command;
  if (running_.size() + showing_ >= kMostAtOnce)
    return spdlog::warn("A notice was dropped: too many are under way");
  if (command.empty()) {
    ++showing_;
    const Registry& registry = hosts_.own->state().registry;
    return worker_.run(
        [notice = notice_of(occasion, registry, hosts_.clock.wall())] { return display(notice); },
        [this](const Status& shown) {
          --showing_;
          measured_.unshown_notices = shown ? 0 : measured_.unshown_notices + 1;
        });
  }
  CommandNotice notice{.reason = occasion.reason, .limit = occasion.limit};
  for (const Instance* instance : occasion.instances)
    notice.instances.push_back(reply_of(*instance, hosts_.clock.wall(), hosts_.config.prices));
  notice.instance = notice.instances[0];
  const Result<int> pid = spawn_with_input(command, encode(notice) + '\n');
  if (!pid) return spdlog::warn("The notify command did not start. {}", pid.error().message);
  running_.push_back({pid.value(), hosts_.clock.steady()});
}

void Notifier::reap() {
  std::erase_if(running_, [&](const Running& one) {
    if (waitpid(one.pid, nullptr, WNOHANG) != 0) return true;
    if (hosts_.clock.steady() - one.started > kLongestCommand) kill(-one.pid, SIGKILL);
    return false;
  });
}

}  // namespace rollcall
