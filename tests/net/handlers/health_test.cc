#include "net/api/health.h"

#include <gtest/gtest.h>

#include "core/home/spool.h"
#include "net/handlers/probes.h"
#include "tests/support/test_service.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;
using health::Component;
using health::Finding;
using health::Provenance;
using health::Reason;

std::string verdict_in(const Json& report) {
  return text_at(report, "state") + " " + text_at(report, "reason");
}

Finding found(Reason reason) { return Finding::observed(reason, FakeClock::kStart); }

TEST(HealthRules, GiveTheOverallStateAndItsFirstCause) {
  using enum Component;
  const std::vector<std::pair<health::Findings, std::string_view>> table = {
      {{}, "healthy ok"},
      {{{kFleet, Finding::off(Reason::kDisabled)}}, "healthy ok"},
      {{{kWake, Finding::off(Reason::kNotApplicable)}}, "healthy ok"},
      {{{kProcessChecks, Finding::off(Reason::kUnsupported)}}, "healthy ok"},
      {{{kFleet, {Reason::kOk, Provenance::kConfigured}}}, "unknown not_checked"},
      {{{kFleet, {}}}, "unknown not_checked"},
      {{{kLog, {Reason::kOk, Provenance::kStale}}}, "unknown probe_stale"},
      {{{kFleet, {Reason::kNatsUnreachable, Provenance::kStale}}}, "unknown probe_stale"},
      {{{kClock, found(Reason::kClockBehind)}}, "degraded clock_behind"},
      {{{kLog, {}}, {kClock, found(Reason::kClockBehind)}}, "degraded clock_behind"},
      {{{kFleet, found(Reason::kNatsUnreachable)}}, "degraded nats_unreachable"},
      {{{kLog, found(Reason::kLogDamaged)}}, "degraded log_damaged"},
      {{{kLog, found(Reason::kWriteFailed)}}, "unavailable write_failed"},
      {{{kHttp, found(Reason::kDaemonDown)}, {kLog, {}}}, "unavailable daemon_down"},
      {{{kLog, found(Reason::kWriteFailed)}, {kDisk, found(Reason::kDiskFull)}},
       "unavailable disk_full"},
      {{{kDisk, found(Reason::kDiskFull)}, {kClock, found(Reason::kClockBehind)}},
       "unavailable disk_full"},
  };
  for (auto [findings, verdict] : table) {
    for (size_t i = 0; i < names_of<Component>().size(); ++i)
      findings.emplace(static_cast<Component>(i), found(Reason::kOk));
    const Json report = as_json(health::report(findings, FakeClock::kStart));
    EXPECT_EQ(verdict_in(report), verdict) << dump(report);
  }
}

TEST(HealthRules, GiveAFixForEveryFault) {
  for (const health::Meaning& meaning : health::reasons()) {
    if (meaning.state == health::State::kDegraded || meaning.state == health::State::kUnavailable) {
      EXPECT_NE(health::fix_for(meaning.name), "") << meaning.name;
    }
  }
}

TEST(HealthReports, OfALaterReleaseShowNewValuesAsUnknown) {
  const Json later = json(R"({"state":"glowing","reason":"new","components":[
      {"key":"gpu","mode":"paused","state":"warm","reason":"new","provenance":"guessed"},
      {"key":"log","mode":"enabled","state":"healthy","reason":"ok","provenance":"observed"}]})");
  const Json known = as_json(health::as_known(json_as<health::Report>(later)));
  EXPECT_EQ(verdict_in(known), "unknown unknown");
  EXPECT_EQ(known["components"][0], json(R"(
      {"key":"gpu","mode":null,"state":"unknown","reason":"unknown","provenance":null})"));
  EXPECT_EQ(known["components"][1], later["components"][1]);
}

class HealthChecks : public testing::Test, protected TestService {
 protected:
  HealthChecks() {
    // These belong to parts of the daemon that a bare service lacks.
    for (const Component other :
         {Component::kHttp, Component::kAuthentication, Component::kWake, Component::kSwarm}) {
      service().probes.of[other] = [] { return found(Reason::kOk); };
    }
  }
  std::string verdict() { return verdict_in(must(call("health"))); }
};

TEST_F(HealthChecks, TrustTheWriterOnlyWhileItAnswers) {
  clock.advance(5s);
  EXPECT_EQ(verdict(), "healthy ok");
  clock.advance(1ms);
  EXPECT_EQ(verdict(), "unknown probe_stale");
  enroll();
  EXPECT_EQ(verdict(), "healthy ok");
}

TEST_F(HealthChecks, SeeTheClockStepEitherWay) {
  clock.step_wall(-1h);
  EXPECT_EQ(verdict(), "degraded clock_behind");
  clock.step_wall(std::chrono::days(400));
  EXPECT_EQ(verdict(), "degraded clock_jumped");
}

TEST_F(HealthChecks, SeeAnUnusableSpoolFileAndLeaveIt) {
  std::filesystem::create_directory(home().spool());
  must(write_file(home().spool() / "1.json", "not JSON"));
  tick();
  const Seq before = last();
  EXPECT_EQ(verdict(), "degraded spool_unusable");
  EXPECT_EQ(verdict(), "degraded spool_unusable");
  EXPECT_EQ(last(), before);
}

TEST_F(HealthChecks, SeeASpoolFileThatCannotBeDecided) {
  entropy = []() -> std::string { throw std::runtime_error("no entropy"); };
  must(Spool(home()).add({json(R"({"source": "hook", "kind": "start", "project": "odin",
                                   "harness": {"name": "claude", "session_id": "one"}})")},
                         "one"));
  tick();
  EXPECT_EQ(verdict(), "degraded spool_unusable");
  EXPECT_EQ(events({{"event_type", "log_gap"}}).size(), 1U);
}

TEST_F(HealthChecks, SeeAFleetThatWasOnlyConfigured) {
  TestService shipping({.host_name = "here", .fleet = {.urls = "nats://127.0.0.1:1"}});
  EXPECT_EQ(shipping.service().probes.run()[Component::kFleet].state(), health::State::kUnknown);
  EXPECT_EQ(service().probes.run()[Component::kFleet].mode(), health::Mode::kDisabled);
}

}  // namespace
}  // namespace rollcall
