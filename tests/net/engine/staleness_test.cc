#include <gtest/gtest.h>
#include <unistd.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;

class Staleness : public testing::Test, protected TestService {
 protected:
  void expect_stale_just_after_the_timeout() {
    advance(120s);
    EXPECT_EQ(details(id)["status"], "active");
    advance(1ms);
    EXPECT_EQ(details(id)["stale_reason"], "timeout");
  }
  Json beat() { return must(call("heartbeat", {{"instance_id", id}})); }

  const std::string id = enroll("odin", {{"process", {{"pid", getpid()}}}});
};

TEST_F(Staleness, ComesJustAfterTwoMinutesAndIsSaidOnce) {
  expect_stale_just_after_the_timeout();
  advance(10s);
  EXPECT_EQ(events({{"event_type", "instance_stale"}}).size(), 1U);
  EXPECT_EQ(pick(beat(), {"status", "stale"}), json(R"({"status":"active","stale":true})"));
  expect_stale_just_after_the_timeout();
}

TEST_F(Staleness, IsPutOffByAnyEventOfItsOwn) {
  advance(100s);
  must(call("emit_event", {{"instance_id", id}, {"event_type", "note"}}));
  expect_stale_just_after_the_timeout();
}

TEST_F(Staleness, ComesAtOnceWhenTheProcessGoes) {
  EXPECT_EQ(details(id)["alive"], true);
  liveness[getpid()] = Liveness::kUnknown;
  advance(2s);
  EXPECT_EQ(details(id)["status"], "active");
  liveness[getpid()] = Liveness::kGone;
  advance(2s);
  EXPECT_EQ(details(id)["stale_reason"], "process_gone");
  EXPECT_EQ(details(id)["alive"], false);
}

TEST_F(Staleness, NamesAReboot) {
  liveness[getpid()] = Liveness::kRebooted;
  crash_and_restart();
  tick();
  EXPECT_EQ(details(id)["stale_reason"], "reboot");
}

TEST_F(Staleness, GivesAWholeTimeoutAfterAPause) {
  pause(8h);
  expect_stale_just_after_the_timeout();
}

TEST_F(Staleness, GivesAWholeTimeoutAfterARestart) {
  stop();
  clock.advance(8h);
  must(start());
  expect_stale_just_after_the_timeout();
}

TEST_F(Staleness, EndsInTheArchiveAfterThirtyDays) {
  advance(122s);
  pause(std::chrono::days(30) - 122s);
  tick();
  EXPECT_EQ(must(call("list_instances"))["total_count"], 1);
  advance(1ms);
  EXPECT_EQ(must(call("list_instances"))["total_count"], 0);
  restart();
  EXPECT_EQ(details(id)["archived"], true);
  EXPECT_EQ(events({{"instance_id", id}}).back()["type"], "instance_archived");
  EXPECT_EQ(must(call("list_instances", {{"as_of", "1d"}}))["stale_count"], 1);
  EXPECT_EQ(code_of(call("get_instance_details", {{"instance_id", "odin"}})), "not_found");
  EXPECT_EQ(code_of(call("heartbeat", {{"instance_id", id}})), "instance_closed");
}

TEST_F(Staleness, TimeHoldsWhileTheClockIsBehind) {
  clock.step_wall(-1h);
  crash_and_restart();
  beat();
  EXPECT_EQ(events().back()["time"], "2026-03-02T09:00:00.000Z");
  EXPECT_EQ(events().back()["wall_time"], "2026-03-02T08:00:00.000Z");
  expect_stale_just_after_the_timeout();
  clock.step_wall(1h);
  beat();
  EXPECT_EQ(events().back()["time"], "2026-03-02T09:02:00.001Z");
  EXPECT_FALSE(has(events().back(), "wall_time"));
}

TEST_F(Staleness, AJumpOfOverAYearIsNotBelieved) {
  clock.step_wall(std::chrono::days(400));
  expect_stale_just_after_the_timeout();
  tick();
  EXPECT_EQ(must(call("list_instances"))["total_count"], 1);
  EXPECT_EQ(events().back()["time"], "2026-03-02T09:00:00.000Z");
  EXPECT_EQ(events().back()["wall_time"], format_time(clock.wall()));
}

}  // namespace
}  // namespace rollcall
