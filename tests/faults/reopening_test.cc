// Reads, while the log is reopened after a failed write.
#include <future>
#include <thread>

#include <gtest/gtest.h>

#include "tests/faults/faulty_disk.h"
#include "tests/faults/sample_lines.h"
#include "tests/support/scratch.h"

namespace rollcall {
namespace {

class Reopening : public testing::Test {
 protected:
  Reopening() { must(append_one()); }

  Status append_one() { return log->append(std::span(lines).subspan(log->last().value, 1)); }

  void fail_a_write() {
    disk.plan(FaultyDisk::Fault::kFailedSync);
    EXPECT_FALSE(append_one());
    disk.mend();
  }

  // Through the index, which has more ways to go wrong than a plain scan.
  void expect_whole() const {
    const Seq last = log->last();
    EXPECT_EQ(must(lines_in(*log, {.last = last, .instance_id = InstanceId("a-PS-000001")})),
              std::vector(lines.begin(), lines.begin() + static_cast<ptrdiff_t>(last.value)));
  }

  const std::vector<std::string> lines = sample_lines(100);
  Scratch scratch;
  FaultyDisk disk;
  const std::unique_ptr<Log> log = must(Log::open({.folder = scratch.path() / "log",
                                                   .mark = scratch.path() / "mark",
                                                   .medium = disk.medium(),
                                                   .index_interval = 1}));
};

TEST_F(Reopening, AnswersAReadInTheMiddleOfIt) {
  fail_a_write();
  std::future<void> read;
  disk.on_writable_open = [&] {
    read = std::async(std::launch::async, [&] { expect_whole(); });
    EXPECT_EQ(read.wait_for(std::chrono::minutes(1)), std::future_status::ready);
  };
  must(log->reopen());
  ASSERT_TRUE(read.valid());
  read.get();
}

TEST_F(Reopening, LeavesReadsWorkingWhenItFails) {
  fail_a_write();
  disk.plan(FaultyDisk::Fault::kError);
  EXPECT_FALSE(log->reopen());
  expect_whole();
  must(log->reopen());
  must(append_one());
}

TEST_F(Reopening, NeverShowsABusyReaderLessThanWasSynced) {
  const std::jthread reader([this](const std::stop_token& stop) {
    while (!stop.stop_requested() && !HasFailure()) EXPECT_NO_THROW(expect_whole());
  });
  for (int round = 0; round < 20; ++round) {  // Enough tables to be compacted on the way.
    fail_a_write();
    must(log->reopen());
    must(append_one());
  }
}

}  // namespace
}  // namespace rollcall
