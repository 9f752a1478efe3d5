#include <gtest/gtest.h>

#include "core/harness/copilot/reader.h"

namespace rollcall {
namespace {

TEST(CopilotReader, EscAtADialogEndsTheTurnWhicheverRecordComesFirst) {
  const Json abort = {{"type", "abort"}};
  const Json cancel = {{"type", "permission.completed"},
                       {"data", {{"toolCallId", "one"}, {"result", {{"kind", "cancelled"}}}}}};
  for (auto [first, second] : {std::pair(abort, cancel), std::pair(cancel, abort)}) {
    first["timestamp"] = "2026-03-02T09:00:00.001Z";
    second["timestamp"] = "2026-03-02T09:00:00.007Z";
    const std::unique_ptr<TranscriptReader> reader = copilot_transcripts().reader();
    ASSERT_TRUE(
        reader->read(R"({"type":"tool.execution_start","timestamp":"2026-03-02T09:00:00.000Z",)"
                     R"("data":{"toolCallId":"one","toolName":"bash"}})"));
    ASSERT_TRUE(reader->read(dump(first)) && reader->read(dump(second)));
    EXPECT_EQ(reader->seen.state, InstanceState::kIdle) << first;
    EXPECT_EQ(reader->seen.outcome, "interrupted");
    const auto is_denied = [](const Transcript::Entry& entry) {
      const auto* end = events::as<events::ToolFinished>(entry.event);
      return end && end->denied;
    };
    EXPECT_EQ(std::ranges::count_if(reader->transcript.entries, is_denied), 1);
  }
}

}  // namespace
}  // namespace rollcall
