#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

TEST(Events, OfABuiltInNameAndAnotherShapeAreStoredAsGiven) {
  TestService service;
  const std::string id = service.enroll();
  const Json data = json(R"({"more":1,"files":"none","tool":7,"ok":"yes"})");
  must(service.call("emit_event",
                    {{"instance_id", id}, {"event_type", "tool_finished"}, {"event_data", data}}));
  EXPECT_EQ(service.events().back()["data"], data);
}

TEST(Events, AreSpooledOnlyWhereRollcallSaysSo) {
  TestService service;
  const std::string id = service.enroll();
  service.advance(std::chrono::minutes(3));
  ASSERT_EQ(service.details(id)["status"], "stale");
  const Json data = {
      {"prompt", "Hi"}, {"spooled", true}, {"occurred_at", "2001-01-01T00:00:00.000Z"}};
  const Json request = {{"instance_id", id},
                        {"event_type", "prompt_submitted"},
                        {"event_data", data},
                        {"request_id", "one"}};
  const Json seq = must(service.call("emit_event", request))["seq"];
  const Json stored = service.events().back();
  EXPECT_EQ(stored["data"], data);
  EXPECT_EQ(service.details(id)["status"], "active");

  service.crash_and_restart();
  EXPECT_EQ(service.details(id)["status"], "active");
  EXPECT_EQ(must(service.call("get_activity"))["instances"][0]["prompts"][0]["time"],
            stored["time"]);
  EXPECT_EQ(must(service.call("emit_event", request))["seq"], seq);
}

}  // namespace
}  // namespace rollcall
