// Random operations, restarts and clock moves, against a model small enough to believe.
#include <random>

#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;

constexpr Duration kModelStaleAfter = 10s;
constexpr Duration kModelArchiveAfter = 40s;

struct ModelAgent {
  std::string status = "active";  // Or stale, closed or archived.
  Timestamp heard;
  Monotonic quiet_since;
  Timestamp closed;
  int percent = 0;
};

class Model : public testing::TestWithParam<int>, protected TestService {
 protected:
  Model() : TestService({.stale_after = kModelStaleAfter, .archive_after = kModelArchiveAfter}) {}

  int roll(size_t sides) { return static_cast<int>(dice() % sides); }
  Timestamp now() const { return std::max(clock.wall(), log_time); }
  Timestamp stamp() { return log_time = now(); }

  void hear(ModelAgent& agent) {
    agent.status = "active";
    agent.heard = stamp();
    agent.quiet_since = clock.steady();
  }

  void forgive() {
    for (auto& [id, agent] : agents) agent.quiet_since = clock.steady();
  }

  void write_to_someone() {
    auto& [id, agent] = *std::next(agents.begin(), roll(agents.size()));
    const bool open = agent.status == "active" || agent.status == "stale";
    const int percent = roll(101);
    if (roll(5) == 0) {
      EXPECT_EQ(code_of(call("close_instance", {{"instance_id", id}})),
                agent.status == "archived" ? "instance_closed" : "ok");
      if (!open) return;
      agent.status = "closed";
      agent.closed = stamp();
      return;
    }
    const bool beats = roll(2) == 0;
    const auto reply = beats
                           ? call("heartbeat", {{"instance_id", id}, {"context_percent", percent}})
                           : call("emit_event", {{"instance_id", id}, {"event_type", "note"}});
    EXPECT_EQ(code_of(reply), open ? "ok" : "instance_closed");
    if (open) hear(agent);
    if (open && beats) agent.percent = percent;
  }

  void pass(Duration time) {
    pause(time);
    if (time > 3s) return forgive();
    for (auto& [id, agent] : agents) {
      const bool active = agent.status == "active";
      const bool due = active ? clock.steady() - agent.quiet_since > kModelStaleAfter
                              : now() - std::max(agent.heard, agent.closed) > kModelArchiveAfter;
      if (!due || agent.status == "archived") continue;
      agent.status = active ? "stale" : "archived";
      stamp();
    }
  }

  void step() {
    const int choice = roll(100);
    if (choice < 10 || agents.empty()) {
      hear(agents[enroll(roll(2) == 0 ? "odin" : "thor")]);
    } else if (choice < 50) {
      write_to_someone();
    } else if (choice < 94) {
      pass(choice < 92 ? 1s * roll(4) : 20s);
    } else if (choice < 98) {
      clock.step_wall(1s * (roll(31) - 15));
    } else {
      choice == 98 ? restart() : crash_and_restart();
      forgive();
      stamp();
    }
  }

  void expect_agreement(const Json& list) const {
    std::map<std::string, Json> listed, expected;
    for (const Json& instance : list_at(list, "instances")) {
      listed[text_at(instance, "instance_id")] =
          pick(instance, {"status", "last_heartbeat", "context_percent"});
    }
    for (const auto& [id, agent] : agents) {
      if (agent.status == "archived") continue;
      expected[id] = {{"status", agent.status},
                      {"last_heartbeat", format_time(agent.heard)},
                      {"context_percent", agent.percent}};
    }
    EXPECT_EQ(dump(listed), dump(expected));
  }

  std::mt19937 dice{static_cast<unsigned>(GetParam())};
  std::map<std::string, ModelAgent> agents;
  Timestamp log_time = FakeClock::kStart;
};

TEST_P(Model, AgreesWithTheServiceNowAndInHindsight) {
  std::map<Timestamp, Json> seen;
  for (int count = 0; count < 250 && !HasFailure(); ++count) {
    SCOPED_TRACE(count);
    step();
    // A moment that the clock has stepped back over will be lived again.
    seen.erase(seen.upper_bound(now()), seen.end());
    expect_agreement(seen[now()] = must(call("list_instances")));
  }
  for (const auto& [time, list] : seen) {
    ASSERT_EQ(must(call("list_instances", {{"as_of", format_time(time)}})), list)
        << format_time(time);
  }
  Json before = {{"seq", 0}};
  for (const Json& event : events()) {
    ASSERT_EQ(integer_at(event, "seq"), integer_at(before, "seq").value() + 1);
    ASSERT_GE(text_at(event, "time"), text_at(before, "time"));
    before = event;
  }
}

INSTANTIATE_TEST_SUITE_P(Seed, Model, testing::Range(1, 5));

}  // namespace
}  // namespace rollcall
