#include "core/harness/harness.h"

#include <gtest/gtest.h>

namespace rollcall {
namespace {

TEST(Harnesses, EachHasWhatIsCalledWithoutAsking) {
  for (const Harness& harness : harnesses()) {
    ASSERT_TRUE(harness.read_hook && harness.context_output && harness.files && harness.is_one_shot)
        << harness.name;
    EXPECT_EQ(harness_meant_by(harness.title), &harness);
    EXPECT_EQ(harness_of_client(harness.name, [](const char*) { return std::string("set"); }),
              &harness);
  }
}

TEST(Harnesses, ForgiveFieldsOfAnotherType) {
  for (const Harness& harness : harnesses()) {
    EXPECT_FALSE(harness.read_hook({{"hook_event_name", 7}})) << harness.name;
    for (const std::string_view event : harness.hook_events) {
      const std::optional<HookCall> call = harness.read_hook({{"hook_event_name", event},
                                                              {"session_id", 7},
                                                              {"tool_name", "Bash"},
                                                              {"tool_input", {1, 2}},
                                                              {"tool_response", "text"}});
      EXPECT_TRUE(!call || call->conversation.session_id.empty()) << event;
    }
  }
}

TEST(Harnesses, DecodeAPatchToItsFilesAndNoContent) {
  const std::optional<HookCall> call = find_harness("codex")->read_hook(
      {{"hook_event_name", "PreToolUse"},
       {"session_id", "one"},
       {"tool_name", "apply_patch"},
       {"tool_input", {{"command", "*** Add File: a.txt\n+secret\n*** Delete File: b.txt"}}}});
  ASSERT_TRUE(call);
  EXPECT_EQ(call->conversation.session_id, "one");
  const auto& started = std::get<events::ToolStarted>(call->event);
  EXPECT_EQ(started.files, (std::vector<events::File>{{"a.txt", "write"}, {"b.txt", "delete"}}));
  EXPECT_EQ(started.command, "");
}

}  // namespace
}  // namespace rollcall
