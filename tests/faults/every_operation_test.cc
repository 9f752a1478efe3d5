// A log's whole life, from its creation on, with a fault at each of its operations in turn.
#include <gtest/gtest.h>

#include "tests/faults/faulty_disk.h"
#include "tests/faults/sample_lines.h"
#include "tests/support/plain_tree.h"
#include "tests/support/scratch.h"

namespace rollcall {
namespace {

class ShortLife {
 public:
  explicit ShortLife(uint64_t seed) : disk(seed) {}

  // Ends at the first error. The reopening finds a write-ahead log to replay.
  Status live() {
    std::unique_ptr<Log> log = TRY(Log::open(options_));
    TRY(append_batch(*log));
    TRY(log->write_mark());
    TRY(append_batch(*log));
    TRY(log->reopen());
    return append_batch(*log);
  }

  void expect_whole() {
    const std::unique_ptr<Log> log = must(Log::open(options_));
    const uint64_t found = log->last().value;
    ASSERT_TRUE(found == acknowledged_ || found == attempted_) << found << " of " << acknowledged_;
    must(log->append(std::span(lines_).subspan(found)));
    EXPECT_TRUE(must(lines_in(*log)) == lines_);
    EXPECT_TRUE(must(lines_in(*log, {.instance_id = InstanceId("a-PS-000001")})) == lines_);
    EXPECT_EQ(must(merkle::root_of(lines_.size(), log->nodes())), plain_root(lines_));
  }

  FaultyDisk disk;

 private:
  static constexpr size_t kBatch = 9;

  Status append_batch(Log& log) {
    attempted_ = acknowledged_ + kBatch;
    TRY(log.append(std::span(lines_).subspan(acknowledged_, kBatch)));
    acknowledged_ = attempted_;
    return ok();
  }

  const Scratch scratch_;
  const LogOptions options_{.folder = scratch_.path() / "log",
                            .mark = scratch_.path() / "mark",
                            .medium = disk.medium(),
                            .index_interval = kBatch + 1};
  const std::vector<std::string> lines_ = sample_lines(4 * kBatch);
  uint64_t attempted_ = 0;
  uint64_t acknowledged_ = 0;
};

void strike_every_operation(FaultyDisk::Fault fault) {
  uint64_t operation = 0;
  for (; !testing::Test::HasFailure(); ++operation) {
    SCOPED_TRACE(fmt::format("operation {}", operation));
    ShortLife life(operation);
    life.disk.plan(fault, operation);
    const Json error = error_of(life.live());
    if (!life.disk.has_struck()) {
      EXPECT_EQ(error, Json());
      break;
    }
    EXPECT_FALSE(flag_at(error, "damaged")) << error;
    life.disk.mend();
    EXPECT_NO_THROW(life.expect_whole());
  }
  EXPECT_GT(operation, 50U);
  testing::Test::RecordProperty("operations", std::to_string(operation));
}

TEST(EveryOperation, MayFail) { strike_every_operation(FaultyDisk::Fault::kError); }
TEST(EveryOperation, MayFindTheDiskFull) { strike_every_operation(FaultyDisk::Fault::kNoSpace); }
TEST(EveryOperation, MayLosePower) { strike_every_operation(FaultyDisk::Fault::kPowerCut); }

}  // namespace
}  // namespace rollcall
