#include <gtest/gtest.h>

#include "core/harness/copilot/reader.h"

namespace rollcall {
namespace {

TEST(CopilotReader, EscAtADialogEndsTheTurnWhicheverRecordComesFirst) {
  const Json abort = {{"type", "abort"}};
  const Json cancel = {{"type", "permission.completed"},
                       {"data", {{"result", {{"kind", "cancelled"}}}}}};
  for (auto [first, second] : {std::pair(abort, cancel), std::pair(cancel, abort)}) {
    first["timestamp"] = "2026-03-02T09:00:00.001Z";
    second["timestamp"] = "2026-03-02T09:00:00.007Z";
    const std::unique_ptr<TranscriptReader> reader = copilot_transcripts().reader();
    ASSERT_TRUE(reader->read(dump(first)) && reader->read(dump(second)));
    EXPECT_EQ(reader->seen.state, InstanceState::kIdle) << first;
    EXPECT_EQ(reader->seen.outcome, "interrupted");
    EXPECT_EQ(reader->seen.denied.size(), 1U);
  }
}

}  // namespace
}  // namespace rollcall
