#include "net/wake/swarm_lane.h"

#include <sstream>

#include <gtest/gtest.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "core/base/text.h"
#include "tests/support/test_service.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;

// A service with a lane, on a clock that only the test moves.
class Watched : public TestService {
 public:
  explicit Watched(SwarmConfig swarm) : TestService(config_with(std::move(swarm))) {
    service().routes.provide(api::swarm(), &SwarmLane::describe, lane);
  }

  // Gives the lines that the pulse logged.
  std::vector<std::string> pulse() {
    std::ostringstream lines;
    const auto before = spdlog::default_logger();
    spdlog::set_default_logger(std::make_shared<spdlog::logger>(
        "", std::make_shared<spdlog::sinks::ostream_sink_mt>(lines)));
    spdlog::set_pattern("%v");
    lane.pulse();
    spdlog::set_default_logger(before);
    settle();
    return split(lines.str(), '\n');
  }

  Json beat(const std::string& id, const char* state) {
    return must(call("heartbeat", {{"instance_id", id}, {"state", state}}));
  }
  size_t count(const char* type) { return events({{"event_type", type}}).size(); }

  std::string health_of(std::string_view key) {
    const Json report = must(call("health"));
    for (const Json& component : list_at(report, "components")) {
      if (text_at(component, "key") == key)
        return text_at(component, "state") + " " + text_at(component, "reason");
    }
    return {};
  }

  Waker waker{service().routes, service().writes, service().probes, service().dependencies};
  SwarmLane lane{home(), service().hosts, service().writes, waker, service().probes, 0};

 private:
  static Config config_with(SwarmConfig swarm) {
    Config config{.host_name = "here"};
    config.swarm = std::move(swarm);
    config.wake.adapters = {{"nothing", {"true"}}, {"failing", {"false"}}};
    return config;
  }
};

TEST(SwarmPulse, ChecksEachOfNTargetsOnce) {
  for (const size_t n : {1, 2, 7, 50}) {
    SwarmConfig config{.idle_after = 10s};
    for (size_t i = 0; i < 2 * n; ++i) config.targets.push_back(fmt::format("agent{}", i % n));
    Watched swarm(config);
    std::vector<std::string> ids, expected;
    for (size_t i = 0; i < n; ++i) {
      ids.push_back(swarm.enroll("odin", {{"identity", config.targets[i]}}));
      swarm.beat(ids.back(), "idle");
      expected.push_back(fmt::format("swarm: target {} of {}: idle, action nudge", i + 1, n));
    }
    swarm.advance(11s);
    EXPECT_EQ(swarm.pulse(), expected);
    for (const std::string& id : ids) EXPECT_EQ(swarm.beat(id, "idle")["messages"].size(), 1U);
  }
}

TEST(SwarmPulse, NudgesABoundedNumberOfTimesUntilRealWorkIsDone) {
  Watched swarm({.targets = {"ada"}, .idle_after = 10s, .max_nudges = 2});
  const std::string id = swarm.enroll("odin", {{"identity", "ada"}});
  const auto nudges_after = [&](Duration work, Duration rest) {
    swarm.beat(id, "working");
    swarm.advance(work);
    swarm.pulse();
    swarm.beat(id, "idle");
    swarm.pulse();
    swarm.advance(rest);
    swarm.pulse();
    return swarm.count("wake_requested");
  };
  EXPECT_EQ(nudges_after(20s, 10s), 0U);
  EXPECT_EQ(nudges_after(1s, 10001ms), 1U);
  EXPECT_EQ(nudges_after(1s, 11s), 2U);
  EXPECT_EQ(nudges_after(1s, 5s), 2U);
  EXPECT_EQ(nudges_after(20s, 11s), 3U);
}

TEST(SwarmPulse, EarnsNoNudgesByAnsweringOne) {
  Watched swarm({.targets = {"ada"}, .idle_after = 10s, .max_nudges = 2});
  const std::string id = swarm.enroll("odin", {{"identity", "ada"}});
  swarm.beat(id, "idle");
  for (int second = 0; second < 100; ++second) {
    swarm.advance(1s);
    swarm.pulse();
    if (!has(swarm.beat(id, "idle"), "messages")) continue;
    swarm.beat(id, "working");
    swarm.beat(id, "idle");
  }
  EXPECT_EQ(swarm.count("wake_requested"), 2U);
}

TEST(SwarmPulse, JudgesAnIdentityByItsBusiestInstance) {
  Watched swarm({.targets = {"ada"}, .idle_after = 10s});
  swarm.beat(swarm.enroll("odin", {{"identity", "ada"}}), "idle");
  const std::string second = swarm.enroll("odin", {{"identity", "ada"}});
  swarm.advance(11s);
  const auto finding = [&] {
    return dump(pick(must(swarm.call("swarm"))["targets"][0], {"status", "action"}));
  };
  EXPECT_EQ(finding(), R"({"status":"idle","action":"nudge"})");
  swarm.beat(second, "waiting");
  EXPECT_EQ(finding(), R"({"status":"waiting","action":"none"})");
}

TEST(SwarmPulse, DoesNotTakeASleepingMachineForAnIdleAgent) {
  Watched swarm({.targets = {"ada"}, .idle_after = 10s});
  swarm.beat(swarm.enroll("odin", {{"identity", "ada"}}), "idle");
  swarm.pause(1h);
  swarm.pulse();
  EXPECT_EQ(swarm.count("wake_requested"), 0U);
}

TEST(SwarmPulse, DoublesTheWaitBetweenRecoveriesUpToAnHour) {
  Watched swarm({.targets = {"ada"}, .team = {{"@ada", "active", {"/no/such/program"}}}});
  std::vector<int> minutes;
  for (int minute = 0; minute < 200; ++minute) {
    if (swarm.pulse().at(0).ends_with("action recover")) minutes.push_back(minute);
    swarm.pause(1min);
  }
  EXPECT_EQ(minutes, (std::vector{0, 2, 6, 14, 30, 62, 122, 182}));
  EXPECT_EQ(swarm.count("wake_recovery"), minutes.size());
}

TEST(Wakes, DeliverNothingForAMessageThatWasTakenInTheSameBatch) {
  Watched swarm({});
  const Json address = {{"type", "pid"}, {"value", getpid()}, {"adapter", "nothing"}};
  const std::string id = swarm.enroll("odin", {{"address", address}});
  const auto wake = swarm.begin("wake_instance", {{"instance_id", id}, {"message", "Go"}});
  EXPECT_EQ(swarm.beat(id, "idle")["messages"][0]["message"], "Go");
  EXPECT_EQ(must(swarm.await(wake))["reason"], "already_taken");
}

TEST(Wakes, FindNoPresenceAfterARebootADeathOrASilence) {
  Watched swarm({});
  const Json address = {{"type", "tmuxSession"}, {"value", "work"}, {"adapter", "nothing"}};
  const std::string id =
      swarm.enroll("odin", {{"address", address}, {"process", {{"pid", getpid()}}}});
  const auto reason = [&] {
    return must(swarm.call("wake_instance", {{"instance_id", id}, {"message", "Go"}}))["reason"];
  };
  EXPECT_EQ(reason(), "not_idle");
  for (const Liveness end : {Liveness::kRebooted, Liveness::kGone}) {
    swarm.liveness[getpid()] = end;
    EXPECT_EQ(reason(), "no_presence");
  }
  swarm.liveness.clear();
  swarm.advance(100s);
  swarm.beat(id, "working");
  swarm.advance(20s);
  EXPECT_EQ(reason(), "not_idle");
  swarm.advance(1ms);
  EXPECT_EQ(reason(), "no_presence");
}

TEST(SwarmHealth, ComesOnlyFromAFreshPulseOverKnownTargets) {
  EXPECT_EQ(Watched({.target_source = "disabled"}).health_of("swarm"), "unknown disabled");
  Watched swarm({.targets = {"ada"}, .interval = 10s});
  EXPECT_EQ(swarm.health_of("swarm"), "degraded unknown_target");
  swarm.enroll("odin", {{"identity", "ada"}});
  EXPECT_EQ(swarm.health_of("swarm"), "healthy ok");
  swarm.advance(26s);
  EXPECT_EQ(swarm.health_of("swarm"), "unknown probe_stale");
  swarm.pulse();
  EXPECT_EQ(swarm.health_of("swarm"), "healthy ok");
}

TEST(WakeHealth, IsDegradedByAFailureUntilASuccessOrFiveMinutes) {
  Watched swarm({});
  const std::string id = swarm.enroll();
  EXPECT_EQ(swarm.health_of("wake"), "unknown not_applicable");
  const auto health_after_waking = [&](const char* adapter) {
    const Json address = {{"type", "tmuxSession"}, {"value", "work"}, {"adapter", adapter}};
    must(swarm.call("heartbeat", {{"instance_id", id}, {"state", "idle"}, {"address", address}}));
    must(swarm.call("wake_instance", {{"instance_id", id}, {"message", "Go"}}));
    return swarm.health_of("wake");
  };
  EXPECT_EQ(health_after_waking("failing"), "degraded delivery_failed");
  EXPECT_EQ(health_after_waking("nothing"), "healthy ok");
  EXPECT_EQ(health_after_waking("failing"), "degraded delivery_failed");
  swarm.pause(5min + 1ms);
  EXPECT_EQ(swarm.health_of("wake"), "healthy ok");
}

}  // namespace
}  // namespace rollcall
