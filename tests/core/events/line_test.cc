#include <gtest/gtest.h>

#include "core/events/event.h"
#include "core/events/filter.h"
#include "net/api/operations/query_events.h"
#include "tests/support/results.h"

namespace rollcall {
namespace {

constexpr std::string_view kHeartbeatLine =
    R"({"seq":7,"time":"2026-03-02T09:14:07.312Z","type":"instance_heartbeat",)"
    R"("instance_id":"odin-PS-8f4a2b","data":{"context_percent":42}})";

TEST(EventLine, IsSplitAndWrittenByteForByte) {
  const EventLine event = EventLine::parse(kHeartbeatLine).value();
  EXPECT_EQ(event.seq.value, 7U);
  EXPECT_EQ(format_time(event.time), "2026-03-02T09:14:07.312Z");
  EXPECT_EQ(event.type, events::Heartbeat::kType);
  EXPECT_EQ(event.instance_id, "odin-PS-8f4a2b");
  EXPECT_EQ(event.data, R"({"context_percent":42})");
  EXPECT_EQ(event.to_line(), kHeartbeatLine);
}

TEST(EventLine, KeepsRequestIdsThatLookLikeItsOwnSyntax) {
  for (const char* id : {"plain", "\\", "\"", "\\\"", R"(","data":{})", "é\n"}) {
    const std::string quoted = dump(id);
    const std::string line = EventLine{.seq = {1},
                                       .type = "note",
                                       .request_id = quoted,
                                       .request_hash = "0123456789abcdef",
                                       .wall_time = Timestamp(Duration(5)),
                                       .data = R"({"data":{}})"}
                                 .to_line();
    EXPECT_EQ(at(json(line), "request_id"), id);
    const EventLine event = EventLine::parse(line).value();
    EXPECT_EQ(event.request_id, quoted);
    EXPECT_EQ(event.to_line(), line);
  }
}

TEST(EventLine, IsRefusedWhenCutBeforeItsData) {
  for (size_t size = 0; size <= kHeartbeatLine.find("{\"context"); ++size) {
    EXPECT_FALSE(EventLine::parse(kHeartbeatLine.substr(0, size))) << size;
  }
}

TEST(EventLine, IsRefusedIfItWouldBeWrittenBackDifferently) {
  for (const auto& [field, changed] : {std::pair(R"("type":")", R"("type":"\n)"),
                                       std::pair(R"("instance_id":")", R"("instance_id":"\u0041)"),
                                       std::pair(R"("seq":)", R"("seq":922337203685477581)")}) {
    std::string line =
        EventLine{.seq = {1}, .type = "note", .instance_id = "odin-PS-8f4a2b", .data = "{}"}
            .to_line();
    ASSERT_TRUE(EventLine::parse(line));
    line.replace(line.find(field), std::string_view(field).size(), changed);
    EXPECT_FALSE(EventLine::parse(line)) << line;
  }
}

TEST(EventFilter, AppliesEachCondition) {
  EventLine event = EventLine::parse(kHeartbeatLine).value();
  event.type = events::ToolFinished::kType;
  event.data = R"({"command":"make \"CAFÉ\"","files":[{"path":"src/main.cc","op":"edit"}]})";
  const std::tuple<const char*, const char*, const char*> conditions[] = {
      // The argument, a value that matches, and one that just fails to.
      {"since", "2026-03-02T09:14:07.312Z", "2026-03-02T09:14:07.313Z"},
      {"until", "2026-03-02T09:14:07.313Z", "2026-03-02T09:14:07.312Z"},
      {"instance_id", "odin-PS-8f4a2b", "odin-MS-8f4a2b"},
      {"project", "ODIN", "odi"},
      {"event_type", "note, tool_finished", "tool"},
      {"exclude_event_type", "tool", "note,tool_finished"},
      {"file", "main.cc", "ain.cc"},
      {"file", "/repo/src/main.cc", "/repo/lib/main.cc"},
      {"contains", "\"café\"", "command"}};
  const auto project_of = [](const InstanceId&) { return "Odin"; };
  const auto query_of = [](const char* name, const char* value) {
    return api::query_events().read({{name, value}}, {}).value();
  };
  for (const auto& [name, hit, miss] : conditions) {
    EXPECT_TRUE(EventFilter(query_of(name, hit), project_of).accepts(event)) << name;
    EXPECT_FALSE(EventFilter(query_of(name, miss), project_of).accepts(event)) << name;
  }
}

}  // namespace
}  // namespace rollcall
