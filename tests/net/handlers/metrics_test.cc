#include <random>

#include <gtest/gtest.h>

#include "core/events/event.h"
#include "tests/support/test_service.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSeriesCeiling = 400;

class Metrics : public testing::Test, protected TestService {
 protected:
  Metrics() : TestService({.host_name = "here", .prometheus = true}) {}

  // Each series of the Prometheus text, as "name{labels}", with its value.
  std::map<std::string, double> scrape() {
    std::istringstream text;
    service().routes.call(operation_named("prometheus"), {}, {},
                          [&](Result<std::string> body) { text.str(must(std::move(body))); });
    std::map<std::string, double> series;
    for (std::string line; std::getline(text, line);) {
      const size_t space = line.rfind(' ');
      if (line[0] != '#') series[line.substr(0, space)] = std::stod(line.substr(space));
    }
    return series;
  }

  void emit(const std::string& id, std::string_view type, std::string_view data = "{}") {
    must(call("emit_event",
              {{"instance_id", id}, {"event_type", type}, {"event_data", json(data)}}));
  }
};

TEST_F(Metrics, GainNoSeriesFromAHundredThousandProjectsTypesAndIds) {
  const auto before = scrape();
  EXPECT_LE(before.size(), kSeriesCeiling);
  std::mt19937_64 dice(1);
  const auto word = [&] { return fmt::format("marker_{:x}", dice()); };
  // Straight into the fold, which is all that metrics read: syncing them would only take longer.
  Seq seq = last();
  const auto fold = [&](std::string_view type, const std::string& id, const std::string& data) {
    service().ledger->apply(Event({.seq = seq = seq.next(),
                                   .time = clock.wall(),
                                   .type = type,
                                   .instance_id = id,
                                   .data = data}));
  };
  constexpr std::array kOutcomes = {events::Closed::kType, events::Stale::kType,
                                    events::TurnEnded::kType, events::ToolFinished::kType};
  for (size_t i = 0; i < 100'000; ++i) {
    const std::string id = word();
    fold(events::Registered::kType, id, fmt::format(R"({{"project":"{}"}})", word()));
    fold(word(), id, "{}");
    if (i % 100 == 0) {
      fold(kOutcomes[dice() % kOutcomes.size()], id,
           fmt::format(R"({{"reason":"{0}","outcome":"{0}","ok":"{0}"}})", word()));
    }
  }
  auto after = scrape();
  EXPECT_TRUE(std::ranges::equal(std::views::keys(before), std::views::keys(after)));
  EXPECT_EQ(after[R"(rollcall_events_total{class="custom"})"], 100'000);
  crash();
}

TEST_F(Metrics, CountOutcomesAndDurationsThroughRestarts) {
  const std::string id = enroll();
  emit(id, "prompt_submitted");
  emit(id, "tool_finished", R"({"ok":true,"duration_ms":1500})");
  emit(id, "tool_finished", R"({"ok":false,"duration_ms":-5})");
  emit(id, "tool_finished", R"({"ok":"yes"})");
  crash_and_restart();
  clock.advance(20s);
  emit(id, "turn_ended", R"({"outcome":"interrupted"})");
  emit(id, "turn_ended");
  must(call("close_instance", {{"instance_id", id}, {"reason", "exit 3"}}));
  must(call("resume_instance", {{"instance_id_hint", id}}));
  restart();

  auto series = scrape();
  for (const auto& [name, value] :
       std::map<std::string, double>{{R"(tools_total{outcome="ok"})", 1},
                                     {R"(tools_total{outcome="failed"})", 1},
                                     {R"(tools_total{outcome="unknown"})", 1},
                                     {"tool_duration_seconds_count", 1},
                                     {"tool_duration_seconds_sum", 1.5},
                                     {R"(turns_total{outcome="interrupted"})", 1},
                                     {R"(turns_total{outcome="unknown"})", 1},
                                     {"turn_duration_seconds_sum", 20},
                                     {R"(turn_duration_seconds_bucket{le="15"})", 0},
                                     {R"(turn_duration_seconds_bucket{le="60"})", 1},
                                     {R"(closes_total{reason="exit"})", 1},
                                     {"resumes_total", 1},
                                     {R"(recoveries_total{kind="unclean_start"})", 1},
                                     {R"(instances{status="active",state="unknown"})", 1}}) {
    EXPECT_EQ(series.at("rollcall_" + name), value) << name;
  }
}

TEST_F(Metrics, SurviveASnapshot) {
  const std::string id = enroll();
  emit(id, "tool_finished", R"({"ok":true,"duration_ms":1})");
  emit(id, "prompt_submitted");
  const Counters& live = service().ledger->state().counters;
  const Counters loaded = State::load(service().ledger->state().save()).counters;
  EXPECT_EQ(loaded.events.counts, live.events.counts);
  EXPECT_EQ(loaded.tool_seconds.sum, 0.001);
  EXPECT_EQ(loaded.open_turns.at(id), clock.wall());
}

}  // namespace
}  // namespace rollcall
