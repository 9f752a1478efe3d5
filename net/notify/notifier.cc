#include "net/notify/notifier.h"

#include <csignal>

#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include "net/notify/display.h"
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
};
BOOST_DESCRIBE_STRUCT(CommandNotice, (), (reason, instance, instances))

// When it came to be so, if it still is.
std::optional<Timestamp> change_of(const Instance& instance, std::string_view reason) {
  const ShownAs shown = instance.shown_as();
  if (reason == "lost")
    return shown == ShownAs::kLost ? std::optional(instance.ended_at) : std::nullopt;
  const bool is_so = reason == "waiting"
                         ? shown == ShownAs::kWaiting
                         : shown == ShownAs::kIdle && instance.turn_over && !instance.interrupted &&
                               instance.profile->agent_id.empty() &&
                               instance.state_since <= instance.last_progress;
  return is_so ? std::optional(instance.state_since) : std::nullopt;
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
  const NotifyConfig& config = hosts_.config.notify;
  const Told before = told_;
  for (const std::string& reason : config.on) {
    // Or a clock that was once ahead would silence all until that date.
    told_[reason] = true_date(told_[reason], hosts_.clock.wall());
    std::multimap<Timestamp, const Instance*> changes;
    for (const Instance& instance : hosts_.own->state().registry.unsettled()) {
      if (const auto time = change_of(instance, reason); time > told_[reason])
        changes.emplace(*time, &instance);
    }
    const bool together = reason == "lost";
    const Timestamp due =
        hosts_.clock.wall() - std::max(config.after, together ? kLossesSettle : Duration(1));
    std::vector<const Instance*> instances;
    for (const auto& [time, instance] : changes) {
      if ((together ? changes.begin()->first : time) > due) break;
      told_[reason] = time;
      if (together) {
        instances.push_back(instance);
      } else {
        tell(reason, {instance});
      }
    }
    if (!instances.empty()) tell(reason, instances);
  }
  if (told_ != before)
    worker_.submit(
        [file = file_, text = encode(told_)] { static_cast<void>(write_file(file, text)); });
}

void Notifier::tell(const std::string& reason, const std::vector<const Instance*>& instances) {
  const Words& command = hosts_.config.notify.command;
  if (running_.size() + showing_ >= kMostAtOnce)
    return spdlog::warn("A notice was dropped: too many are under way");
  if (command.empty()) {
    ++showing_;
    const Registry& registry = hosts_.own->state().registry;
    return worker_.run(
        [notice = notice_of(reason, instances, registry)] { return display(notice); },
        [this](const Status& shown) {
          --showing_;
          measured_.unshown_notices = shown ? 0 : measured_.unshown_notices + 1;
        });
  }
  CommandNotice notice{reason};
  for (const Instance* instance : instances)
    notice.instances.push_back(reply_of(*instance, hosts_.clock.wall()));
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
