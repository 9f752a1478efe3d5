#include <gtest/gtest.h>

#include "core/base/text.h"
#include "net/api/mcp_tools.h"
#include "tests/support/test_service.h"

namespace rollcall {
namespace {

class McpPaging : public testing::Test, protected TestService {
 protected:
  // What a model reads, which must be JSON, and short.
  Json ask(std::string_view name, const Json& sent) {
    const Operation& operation = operation_named(name);
    const Json arguments = mcp::tool_arguments(operation, sent);
    std::optional<mcp::ToolResult> result;
    service().routes.call(operation, {.others = arguments}, {},
                          [&](const Result<std::string>& outcome) {
                            result = mcp::tool_result(operation, arguments, outcome);
                          });
    run_until([&] { return result.has_value(); });
    EXPECT_LT(count_chars(result->text), 10'000U);
    EXPECT_FALSE(result->is_error) << result->text;
    return must(parse_json(result->text, 2 * limits::kNesting));
  }

  // Follows the cursors, and gives the ids in the order seen.
  Json listed_ids(const Task& between_pages) {
    Json ids = Json::array();
    Json query = Json::object();
    do {
      const Json page = ask("list_instances", query);
      for (const Json& instance : list_at(page, "instances"))
        ids.push_back(at(instance, "instance_id"));
      query["cursor"] = at(page, "next_cursor");
      between_pages();
    } while (has(query, "cursor") && ids.size() < 1000);
    return ids;
  }

  void expect_pages_to_list_everyone() {
    Json ids = Json::array();
    const Json whole = must(call("list_instances"));
    for (const Json& instance : list_at(whole, "instances"))
      ids.push_back(at(instance, "instance_id"));
    const auto all_report = [&] {
      clock.advance(Duration(1));
      for (const Json& id : ids) begin("heartbeat", {{"instance_id", id}});
      settle();
    };
    EXPECT_EQ(listed_ids(all_report), ids);
  }

  // Each is far too large for a page, in its own way.
  static std::vector<Json> awkward_data() {
    Json keys, deep = std::string(20'000, 'x');
    for (int i = 0; i < 1500; ++i) keys[std::to_string(i)] = i;
    for (int i = 0; i < 55; ++i) deep = {{"in", std::move(deep)}};
    std::string faces;
    while (faces.size() < 60'000) faces += "😀";
    return {keys,
            deep,
            {{"faces", faces}},
            {{"escapes", std::string(10'000, '\1')}},
            {{"numbers", std::vector<int>(8000, 7)}},
            {{std::string(20'000, 'k'), 1}}};
  }
};

TEST_F(McpPaging, ListsEveryInstanceOnceAndOffersMatchesThatFit) {
  for (int i = 0; i < 90; ++i) enroll(i % 2 == 0 ? "odin" : "Odin Straße");
  expect_pages_to_list_everyone();
  EXPECT_FALSE(ask("get_instance_details", {{"instance_id", "odin"}})["matches"].empty());
}

TEST_F(McpPaging, ListsPastInstancesThatAreLargerThanAPage) {
  const std::string path(4000, 'p');
  for (int i = 0; i < 3; ++i) {
    enroll("odin", {{"git", {{"repo", path}, {"worktree", path}, {"remote", path}}}});
  }
  expect_pages_to_list_everyone();
}

TEST_F(McpPaging, CutsAwkwardDetailsButKeepsTheId) {
  for (const Json& data : awkward_data()) {
    const std::string id = enroll("odin", {{"initial_context", data}});
    Json reply = ask("get_instance_details", {{"instance_id", id}});
    EXPECT_EQ(reply["instance"]["instance_id"], id);
    EXPECT_EQ(reply["truncated"], true);
  }
}

TEST_F(McpPaging, PagesThroughAwkwardEventsWithoutHeartbeats) {
  const std::string id = enroll();
  Json written = {1, 2};
  for (const Json& data : awkward_data()) {
    must(call("heartbeat", {{"instance_id", id}}));
    written.push_back(must(call(
        "emit_event", {{"instance_id", id}, {"event_type", "note"}, {"event_data", data}}))["seq"]);
  }
  Json read = Json::array();
  Json page;
  do {
    page = ask("query_events", {{"order", "asc"}, {"after", read.empty() ? Json(0) : read.back()}});
    ASSERT_FALSE(page["events"].empty());
    for (const Json& event : page["events"]) read.push_back(at(event, "seq"));
  } while (flag_at(page, "has_more") && read.size() <= written.size());
  EXPECT_EQ(read, written);
}

}  // namespace
}  // namespace rollcall
