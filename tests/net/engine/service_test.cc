#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

class Writes : public testing::Test, protected TestService {
 protected:
  Result<Json> on_it(std::string_view operation, Json args = Json::object()) {
    args["instance_id"] = id;
    return call(operation, std::move(args));
  }

  const std::string id = enroll(" Odin Two ", {{"initial_context", {{"goal", "ship"}}}});
  const Json request = {{"instance_id", id},
                        {"event_type", "note"},
                        {"event_data", {{"a", 1}, {"b", 2}}},
                        {"request_id", "r1"}};
};

TEST_F(Writes, RegistrationIsFoundByIdPrefixOrHash) {
  EXPECT_TRUE(id.starts_with("odin-two-PS-")) << id;
  EXPECT_EQ(details(id)["project"], "Odin Two");
  EXPECT_EQ(details("ODIN")["initial_context"]["goal"], "ship");
  const std::string other = enroll("odin");
  EXPECT_EQ(details(id.substr(id.size() - 6))["instance_id"], id);
  EXPECT_EQ(error_of(call("get_instance_details", {{"instance_id", "odin"}}))["matches"].size(),
            2U);
  EXPECT_EQ(must(call("get_instance_details",
                      {{"instance_id", "odin"}, {"project", "ODIN"}}))["instance"]["instance_id"],
            other);
  EXPECT_EQ(error_of(call("get_instance_details", {{"instance_id", "thor"}}))["searched_for"],
            "thor");
}

TEST_F(Writes, AHeartbeatKeepsWhatItLeavesOut) {
  must(on_it("heartbeat", {{"context_percent", 41.6}, {"current_epic", "003"}}));
  EXPECT_EQ(pick(must(on_it("heartbeat")), {"context_percent", "current_epic", "stale", "seq"}),
            json(R"({"context_percent":42,"current_epic":"003","stale":false,"seq":4})"));
}

TEST_F(Writes, RefusalsAppendNothing) {
  const Seq before = last();
  EXPECT_EQ(code_of(on_it("heartbeat", {{"context_percent", 101}})), "invalid_argument");
  EXPECT_EQ(code_of(call("heartbeat", {{"instance_id", "odin"}})), "not_found");
  for (const char* type : {"instance_closed", "checkpoint_x", "wake_x", "LOG_x", "1st", "a b"}) {
    EXPECT_EQ(error_of(on_it("emit_event", {{"event_type", type}}))["field"], "event_type") << type;
  }
  EXPECT_EQ(last(), before);
}

TEST_F(Writes, TwoClosesInOneBatchAppendOnce) {
  const Pending first = begin("close_instance", {{"instance_id", id}});
  const Pending second = begin("close_instance", {{"instance_id", id}});
  const Pending late = begin("heartbeat", {{"instance_id", id}});
  EXPECT_FALSE(second->has_value()) << "answered before the close was durable";
  EXPECT_FALSE(late->has_value()) << "refused before the close was durable";
  EXPECT_EQ(must(await(first))["seq"], 3);
  EXPECT_EQ(must(await(second))["seq"], 3);
  EXPECT_EQ(code_of(await(late)), "instance_closed");
  EXPECT_EQ(last().value, 3U);
}

TEST_F(Writes, ARetryOrAConflictInOneBatchAppendsNothing) {
  Json other = request;
  other["event_type"] = "other";
  const Pending first = begin("emit_event", request);
  const Pending retry = begin("emit_event", request);
  const Pending conflict = begin("emit_event", other);
  EXPECT_EQ(must(await(first))["seq"], 3);
  EXPECT_EQ(must(await(retry))["seq"], 3);
  EXPECT_EQ(code_of(await(conflict)), "request_conflict");
  EXPECT_EQ(last().value, 3U);
}

TEST_F(Writes, ARetryIsKnownAfterACloseAndACrash) {
  must(call("emit_event", request));
  const std::string child = enroll("odin", {{"request_id", "r2"}});
  must(on_it("close_instance"));
  crash_and_restart();
  const Seq before = last();
  Json reordered = request;
  reordered["event_data"] = {{"b", 2}, {"a", 1}};
  EXPECT_EQ(must(call("emit_event", reordered))["seq"], 3);
  EXPECT_EQ(enroll("odin", {{"request_id", "r2"}}), child);
  EXPECT_EQ(code_of(on_it("close_instance", {{"request_id", "r1"}})), "request_conflict");
  EXPECT_EQ(last(), before);
}

TEST_F(Writes, AClashIsDrawnAgainEvenWithAnArchivedId) {
  int draws = 0;
  entropy = [&] { return ++draws <= 2 ? "same" : std::to_string(draws); };
  const std::string taken = enroll();
  EXPECT_NE(enroll(), taken);
  EXPECT_EQ(draws, 3);

  service().writes.append({Draft{InstanceId(taken), events::Archived()}},
                          [](const Result<Seq>&) {});
  settle();
  draws = 1;
  EXPECT_NE(enroll(), taken);
  EXPECT_EQ(draws, 4) << "the archived id, then the second one, then a new one";
}

TEST_F(Writes, ListsPageInOrderAndCountEveryMatch) {
  const std::string older = enroll("alpha");
  clock.advance(Duration(1));
  const std::string newer = enroll("ALPHA");
  Json query = {{"limit", 1}};
  for (const std::string& expected : {newer, older, id}) {
    Json page = must(call("list_instances", query));
    EXPECT_EQ(page["instances"][0]["instance_id"], expected);
    EXPECT_EQ(page["total_count"], 3);
    query["cursor"] = page["next_cursor"];
  }
  EXPECT_FALSE(has(query, "cursor"));
}

TEST_F(Writes, AStartSaysWhetherTheLastStopWasClean) {
  restart();
  EXPECT_EQ(events().back()["data"]["clean"], true);
  crash_and_restart();
  EXPECT_EQ(events().back()["data"]["clean"], false);
}

TEST_F(Writes, EveryOperationOfTheServiceHasAHandler) {
  const std::pair<const char*, Json> calls[] = {
      {"register_instance", {{"project", "odin"}, {"instance_type", "MS"}}},
      {"heartbeat", {{"instance_id", id}}},
      {"emit_event", request},
      {"report",
       json(R"({"source":"hook","kind":"start","harness":{"name":"claude","session_id":"s"}})")},
      {"get_instance_details", {{"instance_id", id}}},
      {"close_instance", {{"instance_id", id}}}};
  for (const auto& [name, args] : calls) EXPECT_EQ(code_of(call(name, args)), "ok") << name;
  for (const char* name : {"list_instances", "query_events", "live", "ready", "openapi"}) {
    EXPECT_EQ(code_of(call(name)), "ok") << name;
  }
}

TEST_F(Writes, AnArchivedInstanceComesBackWithItsInitialContext) {
  advance(std::chrono::seconds(122));
  pause(std::chrono::days(31));
  tick();
  ASSERT_EQ(details(id)["archived"], true);
  must(call("resume_instance", {{"instance_id_hint", id}}));
  EXPECT_EQ(pick(details(id), {"status", "initial_context"}),
            json(R"({"status":"active","initial_context":{"goal":"ship"}})"));
}

TEST_F(Writes, NothingFollowsTheLastEventOfAStop) {
  bool stopped = false;
  service().stop([&] { stopped = true; });
  std::optional<Result<Seq>> late;
  service().writes.append({Draft::given(InstanceId(id), "note", {})},
                          [&](Result<Seq> outcome) { late = std::move(outcome); });
  run_until([&] { return stopped && late; });
  EXPECT_FALSE(*late);
  EXPECT_TRUE(service().ledger->state().stopped);
}

TEST_F(Writes, ALongFoldSeesEachEventOnceInEitherOrder) {
  const std::vector beats(45'000, Draft{InstanceId(id), events::Heartbeat()});
  service().writes.append(beats, [](const Result<Seq>&) {});
  settle();
  for (const bool descending : {false, true}) {
    uint64_t count = 0;
    must(service().ledger->for_each({.descending = descending}, [&](const EventLine& event) {
      ++count;
      return event.seq.value == (descending ? last().value + 1 - count : count);
    }));
    EXPECT_EQ(count, last().value);
  }
}

}  // namespace
}  // namespace rollcall
