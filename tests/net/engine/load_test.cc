// What happens while a worker is held up.
#include <future>

#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

// Keeps every worker that serves auditors busy, for as long as it lives.
class Holdup {
 public:
  explicit Holdup(Workers& workers) {
    const std::shared_future<void> over = over_.get_future();
    for (Worker* worker : {&workers.reader, &workers.chores})
      worker->submit([over] { over.wait(); });
  }

 private:
  std::promise<void> over_;
};

TEST(UnderLoad, ABriefDoesNotWaitForAuditorsAndTheirQueueHasABound) {
  TestService service;
  const std::string id = service.enroll();
  std::optional<Holdup> holdup(std::in_place, service.service().workers);
  std::vector<TestService::Pending> queries;
  while (queries.size() < 1002) queries.push_back(service.begin("get_activity"));
  EXPECT_EQ(code_of(service.await(queries.back())), "overloaded");
  EXPECT_TRUE(has(must(service.call("get_brief", {{"instance_id", id}})), "brief"));
  EXPECT_FALSE(queries[0]->has_value());
  holdup.reset();
  EXPECT_TRUE(service.await(queries[998]));
}

TEST(UnderLoad, AScanStopsWhenItsCallerHasLeft) {
  TestService service;
  const Json note = {{"instance_id", service.enroll()}, {"event_type", "note"}};
  for (int i = 0; i < 3; ++i)
    must(service.call("emit_events", {{"events", Json::array_t(1000, note)}}));
  const std::stop_source caller;
  size_t visited = 0;
  const auto scan = [&] {
    return service.service().ledger->for_each({}, [&](const EventLine&) {
      if (++visited == 10) caller.request_stop();
      return true;
    });
  };
  for (int time = 0; time < 2; ++time) {
    std::optional<Status> outcome;
    service.service().workers.chores.answer(caller.get_token(), scan,
                                            [&](const Status& given) { outcome = given; });
    service.run_until([&] { return outcome.has_value(); });
    EXPECT_EQ(outcome->error().message, "The caller has left");
    EXPECT_EQ(visited, 1024U);
  }
}

TEST(Activity, OfManyInstancesIsWholeForThoseThatItGives) {
  TestService service;
  const Json note = {{"instance_id", service.enroll()}, {"event_type", "note"}};
  must(service.call("emit_event", note));
  for (int i = 0; i < 1100; ++i)
    service.begin("register_instance", {{"project", "thor"}, {"instance_type", "PS"}});
  must(service.call("emit_event", note));
  const Json activity = must(service.call("get_activity"));
  EXPECT_TRUE(flag_at(activity, "truncated"));
  EXPECT_EQ(activity["instances"].size(), 500U);
  EXPECT_EQ(dump(activity["instances"][0]["event_counts"]),
            R"({"instance_registered":1,"note":2})");
}

TEST(Activity, ArchivingIsNone) {
  TestService service({.archive_after = std::chrono::hours(2), .host_name = "here"});
  must(service.call("close_instance", {{"instance_id", service.enroll()}}));
  service.pause(std::chrono::hours(3));
  service.advance(std::chrono::seconds(2));
  EXPECT_EQ(service.events({{"event_type", "instance_archived"}}).size(), 1U);
  EXPECT_EQ(must(service.call("get_activity", {{"since", "1h"}}))["instances"].size(), 0U);
}

}  // namespace
}  // namespace rollcall
