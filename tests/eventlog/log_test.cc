#include "eventlog/log.h"

#include <random>

#include <gtest/gtest.h>

#include "core/events/event.h"
#include "tests/support/plain_tree.h"
#include "tests/support/results.h"
#include "tests/support/scratch.h"

namespace rollcall {
namespace {

class StoredLog : public testing::Test {
 protected:
  using Seqs = std::vector<uint64_t>;

  // Odd events belong to one instance and even ones to another. Every third is a heartbeat, and
  // events 2n and 2n + 1 share the time 10n ms.
  void grow(size_t count) {
    while (count-- > 0) {
      const uint64_t seq = lines.size() + 1;
      const EventLine event{.seq = {seq},
                            .time = Timestamp(Duration(seq / 2 * 10)),
                            .type = seq % 3 == 0 ? events::Heartbeat::kType : "note",
                            .instance_id = seq % 2 == 0 ? even.text() : odd.text(),
                            .data = "{}"};
      lines.push_back(event.to_line());
    }
    must(log->append(std::span(lines).subspan(log->last().value)));
  }

  Seqs scan(const Range& range, size_t most = SIZE_MAX) const {
    Seqs seen;
    must(log->scan(range, [&](Seq seq, std::string_view line) {
      EXPECT_EQ(line, lines.at(seq.value - 1));
      seen.push_back(seq.value);
      return seen.size() < most;
    }));
    return seen;
  }

  void open_again() {
    log.reset();
    log = must(Log::open(options));
  }

  const InstanceId odd{"a-PS-000001"};
  const InstanceId even{"a-PS-000002"};
  Scratch scratch;
  LogOptions options{.folder = scratch.path() / "log", .mark = scratch.path() / "mark"};
  std::unique_ptr<Log> log = must(Log::open(options));
  std::vector<std::string> lines;
};

TEST_F(StoredLog, ReadsWhatWasAppended) {
  EXPECT_EQ(scan({}), Seqs{});
  grow(300);
  EXPECT_EQ(log->last().value, 300U);
  for (uint64_t seq = 1; seq <= 300; ++seq) EXPECT_EQ(must(log->read({seq})), lines[seq - 1]);
  EXPECT_FALSE(log->read({0}));
  EXPECT_FALSE(log->read({301}));
}

TEST_F(StoredLog, ScansBothWays) {
  grow(300);
  EXPECT_EQ(scan({.first = {255}, .last = {257}}), (Seqs{255, 256, 257}));
  EXPECT_EQ(scan({.first = {255}, .last = {257}, .descending = true}), (Seqs{257, 256, 255}));
  EXPECT_EQ(scan({}, 2), (Seqs{1, 2}));
  EXPECT_EQ(scan({.descending = true}, 2), (Seqs{300, 299}));
  EXPECT_EQ(scan({.first = {301}}), Seqs{});
}

TEST_F(StoredLog, ScansOneInstance) {
  grow(10);
  EXPECT_EQ(scan({.instance_id = odd}), (Seqs{1, 3, 5, 7, 9}));
  EXPECT_EQ(scan({.instance_id = odd, .skip_heartbeats = true}), (Seqs{1, 5, 7}));
  EXPECT_EQ(scan({.first = {4}, .last = {9}, .descending = true, .instance_id = even}),
            (Seqs{8, 6, 4}));
  EXPECT_TRUE(log->mentions(even));
  EXPECT_FALSE(log->mentions(InstanceId("a-PS-000000")));
}

TEST_F(StoredLog, FindsAnInstanceInStoredAndRecentRunsAlike) {
  options.index_interval = 7;
  open_again();
  std::mt19937 dice(1);
  const auto roll = [&](size_t sides) { return dice() % sides; };
  for (int round = 0; round < 60; ++round) {
    grow(1 + roll(6));
    if (roll(10) == 0) open_again();
    if (roll(10) == 0) must(log->reopen());
    for (int query = 0; query < 20; ++query) {
      const Range range{{1 + roll(lines.size())},
                        {1 + roll(lines.size() + 5)},
                        roll(2) == 0,
                        roll(2) == 0 ? even : odd,
                        roll(2) == 0};
      Seqs expected;
      for (uint64_t seq = range.first.value; seq <= std::min(range.last.value, lines.size());
           ++seq) {
        if ((seq % 2 == 0) == (range.instance_id == even) &&
            (!range.skip_heartbeats || seq % 3 != 0))
          expected.push_back(seq);
      }
      if (range.descending) std::ranges::reverse(expected);
      const size_t most = 1 + roll(20);
      expected.resize(std::min(most, expected.size()));
      ASSERT_EQ(scan(range, most), expected) << "round " << round;
    }
  }
}

TEST_F(StoredLog, SeeksTheFirstEventAtOrAfterATime) {
  const auto seek = [&](int ms) { return must(log->seek(Timestamp(Duration(ms)))).value; };
  EXPECT_EQ(seek(0), 1U);
  grow(9);
  EXPECT_EQ((Seqs{seek(0), seek(19), seek(20), seek(21), seek(40), seek(41)}),
            (Seqs{1, 4, 4, 6, 8, 10}));
}

TEST_F(StoredLog, ProvesFromStoredNodesAcrossReopenings) {
  grow(15);
  open_again();
  grow(18);
  must(log->reopen());
  grow(37);
  open_again();
  const Hash root = plain_root(lines);
  for (size_t size = 1; size <= 70; ++size) {
    const Hash old_root = plain_root(std::span(lines).first(size));
    EXPECT_EQ(must(merkle::root_of(size, log->nodes())), old_root) << size;
    EXPECT_TRUE(merkle::check_consistency(must(merkle::prove_consistency(size, 70, log->nodes())),
                                          size, old_root, 70, root));
    EXPECT_TRUE(merkle::check_inclusion(must(merkle::prove_inclusion(size - 1, 70, log->nodes())),
                                        size - 1, merkle::leaf_hash(lines[size - 1]), 70, root));
  }
}

TEST_F(StoredLog, RefusesANewerFormatUntouched) {
  grow(5);
  log.reset();
  must(write_file(options.folder / "FORMAT", "3"));
  const auto before = scratch.contents();
  for (const auto mode :
       {LogOptions::Mode::kWrite, LogOptions::Mode::kRead, LogOptions::Mode::kSalvage}) {
    options.mode = mode;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "upgrade", dump(error_of(Log::open(options))));
    EXPECT_TRUE(scratch.contents() == before);
  }
}

}  // namespace
}  // namespace rollcall
