#include "net/wake/swarm_lane.h"

#include <algorithm>

#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include "core/os/spawn.h"
#include "net/api/replies/swarm.h"

namespace rollcall {
namespace {

constexpr std::string_view kUnknownTarget = "unknown_target";
constexpr std::chrono::seconds kPulseLeeway(5);
constexpr std::chrono::hours kLongestBackOff(1);

Path gh_hosts_file() {
  const Path own = variable("GH_CONFIG_DIR");
  const Path xdg = variable("XDG_CONFIG_HOME");
  return (!own.empty()   ? own
          : !xdg.empty() ? xdg / "gh"
                         : Path(variable("HOME")) / ".config/gh") /
         "hosts.yml";
}

std::string unknown_target_error(const std::string& identity) {
  return fmt::format(
      "{} is neither in config.toml's team nor has it ever registered. Check its spelling; nothing "
      "is sent to it",
      identity);
}

}  // namespace

SwarmLane::SwarmLane(const Home& home, const Hosts& hosts, WritePath& writes, Waker& waker,
                     Probes& probes, int64_t bridge_pid)
    : home_(home),
      hosts_(hosts),
      writes_(writes),
      probes_(probes),
      config_(hosts.config.swarm),
      waker_(waker),
      bridge_pid_(bridge_pid) {
  probes.of[health::Component::kSwarm] = [this] { return health(); };
  // Agents get one interval to report before any is nudged or recovered.
  check_all(false);
}

health::Finding SwarmLane::health() {
  const Live live = live_by_identity();
  const SwarmTargets targets = resolve(live);
  if (!targets.off_reason.empty()) return health::Finding::off(health::Reason::kDisabled);
  // Only a listed target is somebody's mistake: a gh login may well never register.
  const auto is_unknown = [&](const std::string& identity) {
    return check(identity, live).status == kUnknownTarget;
  };
  if (targets.source == "explicit" && std::ranges::any_of(targets.identities, is_unknown))
    return probes_.seen_now(health::Reason::kUnknownTarget);
  return probes_.seen_at(health::Reason::kOk, last_pulse_, 2 * config_.interval + kPulseLeeway);
}

SwarmLane::Live SwarmLane::live_by_identity() const {
  Live live;
  for (const Instance& instance : writes_.ledger.state().registry.unsettled()) {
    const bool running = instance.status == InstanceStatus::kActive || instance.alive() == true;
    if (running && !instance.profile->identity.empty())
      live[instance.profile->identity].push_back(&instance);
  }
  for (auto& [identity, instances] : live) sort_for_listing(instances);
  return live;
}

SwarmTargets SwarmLane::resolve(const Live& live) {
  SwarmFacts facts{
      variable("ROLLCALL_SWARM_HEARTBEAT_TARGETS", "NEO_ORCHESTRATOR_SWARM_HEARTBEAT_TARGETS"),
      identity_variable()};
  for (const auto& [identity, instances] : live) {
    for (const Instance* instance : instances) {
      const bool routable = !instance->profile->unroutable &&
                            (instance->profile->address_type.empty() ||
                             writes_.presence.find(*instance, hosts_.clock.steady()));
      if (routable) facts.subscribers.push_back(identity);
      if (bridge_pid_ != 0 && bridge_identity_.empty() &&
          instance->profile->bridge.pid == bridge_pid_) {
        bridge_identity_ = identity;
      }
    }
  }
  facts.bridge_identity = bridge_identity_;
  if (config_.target_source == "self") facts.gh_login = gh_login_in(read_trimmed(gh_hosts_file()));
  return resolve_targets(config_, facts);
}

bool SwarmLane::is_due_a_nudge(const Instance& instance, const Memory& memory) const {
  // Time that the machine spent asleep is not idleness.
  const Duration awake = hosts_.clock.steady() - hosts_.awake_since;
  const Duration quiet =
      writes_.committer.now() - std::max(instance.state_since, memory.last_nudge);
  const bool would_pile_up = instance.profile->address_type.empty() && !instance.messages.empty();
  return std::min(awake, quiet) > config_.idle_after && memory.nudges < config_.max_nudges &&
         !instance.profile->unroutable && !would_pile_up;
}

SwarmLane::Finding SwarmLane::check(const std::string& identity, const Live& live) const {
  const SwarmConfig::Member* member = config_.member(identity);
  if (!member && !writes_.ledger.state().registry.has_known(identity)) return {kUnknownTarget};
  const auto remembered = memories_.find(identity);
  const Memory memory = remembered == memories_.end() ? Memory() : remembered->second;
  const auto found = live.find(identity);
  if (found == live.end()) {
    const bool due = member && !member->recover.empty() && memory.recover_pid == 0 &&
                     hosts_.clock.steady() >= memory.next_recovery;
    return {"no_live_instance", due ? "recover" : "none"};
  }
  // One that is busy speaks for them all; otherwise the one that worked last. One that has never
  // said what it is doing comes last, or a wrapper or a helper would hide an idle agent.
  const Instance& instance = *std::ranges::max(found->second, {}, [](const Instance* one) {
    return std::tuple(one->state != InstanceState::kUnknown, one->state != InstanceState::kIdle,
                      one->state_since);
  });
  const bool nudging = instance.state == InstanceState::kIdle && is_due_a_nudge(instance, memory);
  return {instance.state == InstanceState::kUnknown ? "live" : name_of(instance.state),
          nudging ? "nudge" : "none", &instance, found->second.size()};
}

void SwarmLane::nudge(const Instance& instance, Memory& memory) {
  ++memory.nudges;
  memory.last_nudge = writes_.committer.now();
  const std::string message =
      fmt::format("You have been idle for {}. Carry on if you have work left; if not, do nothing.",
                  format_age(writes_.committer.now() - instance.state_since));
  waker_.wake({.instance_id = instance.id.text(), .message = message, .source = "swarm"});
}

// The command may be the agent itself, so it is given no timeout and is never killed.
void SwarmLane::recover(const SwarmConfig::Member& member, Memory& memory) {
  Words environment = clean_environment();
  std::erase_if(environment, [](const std::string& entry) {
    return entry.starts_with("ROLLCALL_AGENT_IDENTITY=") ||
           entry.starts_with("NEO_AGENT_IDENTITY=") || entry.starts_with("ROLLCALL_HOME=");
  });
  environment.push_back("ROLLCALL_AGENT_IDENTITY=" + member.identity);
  environment.push_back("ROLLCALL_HOME=" + home_.root().string());
  const Result<int> pid = spawn({member.recover, environment, -1, -1, -1, true});
  memory.recover_pid = pid ? pid.value() : 0;
  const Duration back_off =
      config_.interval * (int64_t{1} << std::min<int64_t>(++memory.recoveries, 16));
  memory.next_recovery = hosts_.clock.steady() + std::min<Duration>(back_off, kLongestBackOff);
  writes_.append(
      {Draft{{}, events::WakeRecovery{member.identity, memory.recoveries, pid.has_value()}}});
}

void SwarmLane::pulse() {
  for (auto& [identity, memory] : memories_) {
    if (memory.recover_pid != 0 && waitpid(memory.recover_pid, nullptr, WNOHANG) != 0)
      memory.recover_pid = 0;
  }
  // While nobody can report, nobody can be judged.
  if (writes_.committer.admits()) check_all(true);
}

void SwarmLane::check_all(bool acting) {
  const Live live = live_by_identity();
  const SwarmTargets targets = resolve(live);
  if (last_off_reason_ != targets.off_reason && !targets.off_reason.empty()) {
    spdlog::info("The swarm lane is off. {}", targets.off_reason);
  }
  last_off_reason_ = targets.off_reason;
  std::erase_if(memories_, [&](const auto& entry) {
    return entry.second.recover_pid == 0 &&
           std::ranges::count(targets.identities, entry.first) == 0;
  });
  for (size_t i = 0; i < targets.identities.size(); ++i) {
    const Finding finding = check(targets.identities[i], live);
    const std::string target = fmt::format("target {} of {}", i + 1, targets.identities.size());
    if (finding.status == kUnknownTarget) {
      spdlog::error(
          "swarm: {}: {}, neither in the team nor ever registered; `rollcall swarm` names it",
          target, finding.status);
    } else {
      spdlog::info("swarm: {}: {}, action {}", target, finding.status,
                   acting ? finding.action : "none");
      if (acting) act(targets.identities[i], finding);
    }
  }
  last_pulse_ = hosts_.clock.steady();
}

void SwarmLane::act(const std::string& identity, const Finding& finding) {
  Memory& memory = memories_[identity];
  if (finding.action == "recover") recover(*config_.member(identity), memory);
  if (finding.action == "nudge") nudge(*finding.instance, memory);
  if (!finding.instance) return;
  // The short turn that a nudge causes earns no more nudges, nor a short life a quicker recovery.
  if (finding.instance->state_since > memory.last_nudge + config_.idle_after) memory.nudges = 0;
  if (hosts_.clock.steady() > memory.next_recovery) memory.recoveries = 0;
}

Status SwarmLane::describe(const api::SwarmRequest& request, const Call& call) {
  const Live live = live_by_identity();
  SwarmTargets targets = resolve(live);
  api::SwarmReply reply{.enabled = targets.off_reason.empty(),
                        .source = targets.source,
                        .reason = targets.off_reason};
  if (!request.identity.empty()) targets.identities = {normal_identity(request.identity)};
  for (const std::string& identity : targets.identities) {
    const Finding finding = check(identity, live);
    api::SwarmTargetReply target{.identity = identity,
                                 .status = std::string(finding.status),
                                 .action = std::string(finding.action),
                                 .live_instances = finding.live_instances};
    if (finding.status == kUnknownTarget) target.error = unknown_target_error(identity);
    if (finding.instance) target.instance_id = finding.instance->id;
    if (const auto memory = memories_.find(identity); memory != memories_.end()) {
      target.nudges = memory->second.nudges;
      target.recoveries = memory->second.recoveries;
    }
    reply.targets.push_back(std::move(target));
  }
  return call.answer(encode(reply));
}

}  // namespace rollcall
