// Damage to a log's files: what is reported, and exactly what is not.
#include <fstream>

#include <gtest/gtest.h>
#include <rocksdb/cache.h>
#include <rocksdb/table.h>
#if __has_include(<rocksdb/advanced_cache.h>)  // Where RocksDB 8 moved the class Cache.
#include <rocksdb/advanced_cache.h>
#endif

#include "eventlog/copy.h"
#include "net/engine/ledger.h"
#include "tests/faults/faulty_disk.h"
#include "tests/faults/sample_lines.h"
#include "tests/support/scratch.h"

namespace rollcall {
namespace {

namespace fs = std::filesystem;

// A thousand events, a write each, as a killed daemon leaves them: in the write-ahead log alone.
class DamagedLog : public testing::Test {
 protected:
  static constexpr size_t kBlockBytes = 32768;
  static constexpr size_t kPageBytes = 4096;
  static constexpr size_t kHeaderBytes = 7;  // A record's checksum, length and type.
  static constexpr size_t kLengthHighByte = 5;
  static constexpr size_t kFooterBytes = 53;

  // Leaves the head mark at event `marked`. The events from `batched` on share one write.
  void write_and_kill(size_t marked = 1000, size_t batched = 1000) {
    const Scratch live;
    const auto log = must(Log::open({.folder = live.path() / "log",
                                     .mark = live.path() / "mark",
                                     .medium = quick_disk.medium()}));
    const Path growing = file_in(live.path() / "log", ".log");
    for (size_t seq = 1; seq <= batched; ++seq) {
      starts.push_back(fs::file_size(growing));
      must(log->append(std::span(lines).subspan(seq - 1, seq < batched ? 1 : std::dynamic_extent)));
      if (log->last().value == marked) must(log->write_mark());
    }
    fs::copy(live.path(), scratch.path(), fs::copy_options::recursive);
    wal = options.folder / growing.filename();
  }

  // As a clean stop leaves them: in tables.
  void write_and_close() { must(must(Log::open(options))->append(lines)); }

  static Path file_in(const Path& folder, std::string_view part_of_name) {
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (entry.path().filename().string().find(part_of_name) != std::string::npos) return entry;
    }
    throw std::runtime_error("The log has no such file");
  }

  static void overwrite(const Path& path, size_t offset, const std::string& bytes) {
    std::fstream(path).seekp(static_cast<std::streamoff>(offset)) << bytes;
  }

  static void flip(const Path& path, size_t offset, int bit = 0x40) {
    overwrite(path, offset, {static_cast<char>(must(read_file(path)).at(offset) ^ bit)});
  }

  // As far as `end`, or the file's.
  static void zero(const Path& path, size_t offset, size_t end = SIZE_MAX) {
    overwrite(path, offset, std::string(std::min<size_t>(end, fs::file_size(path)) - offset, '\0'));
  }

  static size_t next_multiple(size_t unit, size_t offset) { return (offset / unit + 1) * unit; }

  size_t start_of(size_t seq) const { return starts.at(seq - 1); }

  size_t first_seq_in_last_block() const {
    const size_t block = fs::file_size(wal) / kBlockBytes * kBlockBytes;
    return std::ranges::lower_bound(starts, block) - starts.begin() + 1;
  }

  void expect_refused_untouched() const {
    const auto before = scratch.contents();
    for (const auto mode : {LogOptions::Mode::kRead, LogOptions::Mode::kWrite}) {
      const Json error = error_of(Log::open({options.folder, options.mark, mode}));
      EXPECT_TRUE(flag_at(error, "damaged")) << error;
      EXPECT_TRUE(scratch.contents() == before);
    }
  }

  void expect_opens_with(size_t count) const {
    const std::vector<std::string> found = must(lines_in(*must(Log::open(options))));
    EXPECT_EQ(found.size(), count);
    EXPECT_TRUE(std::ranges::equal(found, std::span(lines).first(count)));
  }

  // How many events a copy gets, which ends at the first that is missing.
  size_t salvage() const {
    const auto from = must(Log::open({options.folder, options.mark, LogOptions::Mode::kSalvage}));
    const auto to = must(Log::open({scratch.path() / "copy", scratch.path() / "copy-mark"}));
    std::ignore = copy_events(*from, *to, from->last(), [](Seq) { return true; });
    const std::vector<std::string> kept = must(lines_in(*to));
    EXPECT_TRUE(std::ranges::equal(kept, std::span(lines).first(kept.size())));
    return kept.size();
  }

  // It outlives a log, and would go on serving a block that has since been damaged.
  std::shared_ptr<rocksdb::Cache> block_cache() const {
    const auto database = must(Database::open(options, LogOptions::Mode::kRead));
    const auto tables = (*database)->GetOptions().table_factory;
    return tables->GetOptions<rocksdb::BlockBasedTableOptions>()->block_cache;
  }

  // The events, the index and the tree. Whatever is read without an error must be right.
  Status read_everything(const Log& log) const {
    for (const Range& range : {Range{}, Range{.instance_id = InstanceId("a-PS-000001")}}) {
      const std::vector<std::string> found = TRY(lines_in(log, range));
      EXPECT_TRUE(found == lines);
    }
    merkle::Frontier tree;
    for (const std::string& line : lines) {
      tree.add(merkle::leaf_hash(line));
      if (tree.size() % 16 != 0) continue;
      const Hash stored = TRY(merkle::root_of(tree.size(), log.nodes()));
      EXPECT_EQ(stored, tree.root());
    }
    return ok();
  }

  FaultyDisk quick_disk;  // It never fails here, and spares a thousand real syncs.
  const Scratch scratch;
  const LogOptions options{.folder = scratch.path() / "log", .mark = scratch.path() / "mark"};
  const std::vector<std::string> lines = sample_lines(1000);
  std::vector<size_t> starts;  // Of each event's record.
  Path wal;
};

// With the head mark at the last event, no damage gets by.
class MarkedLog : public DamagedLog {
 protected:
  MarkedLog() { write_and_kill(); }
};

TEST_F(MarkedLog, OpensWholeWithNoDamage) { expect_opens_with(1000); }

TEST_F(MarkedLog, RefusesAPayloadBitInAnEarlyRecord) {
  flip(wal, start_of(100) + 60);
  expect_refused_untouched();
}

TEST_F(MarkedLog, IsSalvagedUpToAFlippedBit) {
  flip(wal, start_of(100) + 60);
  EXPECT_EQ(salvage(), 99U);
}

TEST_F(MarkedLog, IsSalvagedWholeWithoutItsManifest) {
  fs::remove(file_in(options.folder, "MANIFEST"));
  must(rebuild_catalogue(options.folder));
  EXPECT_EQ(salvage(), 1000U);
}

TEST_F(MarkedLog, RefusesAPayloadBitInTheLastRecord) {
  flip(wal, start_of(1000) + 60);
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesTheLastBytesCut) {
  fs::resize_file(wal, fs::file_size(wal) - 30);
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesALengthBitInAnEarlyBlock) {
  flip(wal, start_of(100) + kLengthHighByte);
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesALengthBitInTheLastBlock) {
  flip(wal, start_of(first_seq_in_last_block()) + kLengthHighByte, 0x80);
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesAHeaderZeroedInAnEarlyBlock) {
  overwrite(wal, start_of(100), std::string(kHeaderBytes, '\0'));
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesAHeaderZeroedInTheLastBlock) {
  overwrite(wal, start_of(first_seq_in_last_block()), std::string(kHeaderBytes, '\0'));
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesTheLastPageZeroed) {
  overwrite(wal, fs::file_size(wal) - 4096, std::string(4096, '\0'));
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesACutAtARecordBoundary) {
  fs::resize_file(wal, start_of(500));
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesADeletedWriteAheadLog) {
  fs::remove(wal);
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesADeletedFolder) {
  fs::remove_all(options.folder);
  expect_refused_untouched();
}

TEST_F(MarkedLog, RefusesABitInTheMark) {
  flip(options.mark, 20, 1);
  expect_refused_untouched();
}

TEST_F(DamagedLog, RefusesAnyOneFileDeleted) {
  write_and_close();
  for (const char* name : {".sst", "MANIFEST", "CURRENT", "FORMAT"}) {
    SCOPED_TRACE(name);
    const Path path = file_in(options.folder, name);
    fs::rename(path, scratch.path() / "aside");
    expect_refused_untouched();
    fs::rename(scratch.path() / "aside", path);
  }
  expect_opens_with(1000);
}

TEST_F(DamagedLog, RefusesACutManifest) {
  write_and_close();
  const Path manifest = file_in(options.folder, "MANIFEST");
  fs::resize_file(manifest, fs::file_size(manifest) / 2);
  expect_refused_untouched();
}

TEST_F(DamagedLog, IsNotReplacedByAnEmptyOneWhenItsMarkIsGoneToo) {
  write_and_close();
  fs::remove(options.mark);
  fs::remove(options.folder / "CURRENT");
  fs::remove(file_in(options.folder, ".log"));
  expect_refused_untouched();
}

// An open reads little of a table, so most damage is reported by the read that meets it.
// The padding in a table's footer has no checksum, and no effect.
TEST_F(DamagedLog, NeverServesAFlippedBitInATable) {
  write_and_close();
  const std::shared_ptr<rocksdb::Cache> cache = block_cache();
  int reported_by_a_read = 0;
  for (const auto& [path, bytes] : scratch.contents()) {
    if (path.extension() != ".sst") continue;
    for (size_t offset = 0; offset < bytes.size(); offset += bytes.size() / 40) {
      SCOPED_TRACE(fmt::format("{} at {}", path.filename().string(), offset));
      flip(path, offset);
      cache->EraseUnRefEntries();
      if (const auto log = Log::open({options.folder, options.mark, LogOptions::Mode::kRead})) {
        EXPECT_EQ(log.value()->last().value, 1000U);
        const Status read = read_everything(*log.value());
        reported_by_a_read += read ? 0 : 1;
        EXPECT_TRUE(read || flag_at(error_of(read), "damaged"));
        EXPECT_TRUE(flag_at(error_of(log.value()->check_files()), "damaged") ||
                    (read && bytes.size() - offset <= kFooterBytes));
      } else {
        expect_refused_untouched();
      }
      flip(path, offset);
    }
  }
  EXPECT_GT(reported_by_a_read, 0);
}

// With no snapshot a start folds every event, and so meets damage that the open did not.
TEST_F(DamagedLog, IsLeftUntouchedByAStartThatMeetsDamageInATable) {
  write_and_close();
  const auto before = scratch.contents();
  const auto& [table, bytes] =
      *std::ranges::max_element(before, {}, [](const auto& file) { return file.second.size(); });
  flip(table, bytes.size() / 3);
  const auto damaged = scratch.contents();
  EXPECT_TRUE(flag_at(error_of(Ledger::open({options, scratch.path() / "snapshots"})), "damaged"));
  EXPECT_TRUE(scratch.contents() == damaged);
}

// Past the mark only the records' checksums watch, and a lost tail looks like one never written.
using PastTheMark = DamagedLog;

TEST_F(PastTheMark, APayloadBitIsStillRefused) {
  write_and_kill(50);
  flip(wal, start_of(1000) + 60);
  expect_refused_untouched();
}

TEST_F(PastTheMark, AHeaderZeroedInAnEarlyBlockIsStillRefused) {
  write_and_kill(50);
  overwrite(wal, start_of(100), std::string(kHeaderBytes, '\0'));
  expect_refused_untouched();
}

TEST_F(PastTheMark, ATornTailIsNotDamage) {
  write_and_kill(999);
  fs::resize_file(wal, fs::file_size(wal) - 30);
  expect_opens_with(999);
}

TEST_F(PastTheMark, ACutGoesUnnoticed) {
  write_and_kill(50);
  fs::resize_file(wal, start_of(500));
  expect_opens_with(499);
}

TEST_F(PastTheMark, ALengthBitInTheLastBlockIsStillRefused) {
  write_and_kill(50);
  flip(wal, start_of(first_seq_in_last_block()) + kLengthHighByte, 0x80);
  expect_refused_untouched();
}

TEST_F(PastTheMark, AHeaderZeroedInTheLastBlockIsStillRefused) {
  write_and_kill(50);
  overwrite(wal, start_of(first_seq_in_last_block()), std::string(kHeaderBytes, '\0'));
  expect_refused_untouched();
}

TEST_F(PastTheMark, ZerosBeforeAnIntactRecordAreRefused) {
  write_and_kill(50);
  zero(wal, start_of(999), start_of(1000));
  expect_refused_untouched();
}

// The file goes on after that record, which was therefore synced.
TEST_F(PastTheMark, ZerosFromWithinAnEarlierRecordOnAreRefused) {
  write_and_kill(50);
  zero(wal, start_of(999) + 60);
  expect_refused_untouched();
}

TEST_F(PastTheMark, IsEverythingOnceTheMarkIsDeleted) {
  write_and_kill();
  fs::remove(options.mark);
  fs::remove(wal);
  expect_opens_with(0);
}

// A file can get its size before its content. The sectors that were not written read as zeros.
class UnwrittenSectors : public DamagedLog {
 protected:
  using Stretch = std::pair<size_t, size_t>;
  static constexpr size_t kBatched = 400;  // The last record then spans several blocks.

  // Of the last record.
  std::vector<Stretch> stretches() const {
    const size_t start = starts.back();
    const size_t size = fs::file_size(wal);
    const size_t page = next_multiple(kPageBytes, start);
    const size_t block = next_multiple(kBlockBytes, start);
    std::vector<Stretch> all = {{page, size},
                                {start, size},
                                {block, size},
                                {size - 1, size},
                                {start, page},
                                {start, block},
                                {page, page + 512},
                                {block, block + kPageBytes},
                                {block, block + kBlockBytes},
                                {block + kPageBytes, block + 2 * kPageBytes},
                                {size / kBlockBytes * kBlockBytes, size}};
    // A sector may end anywhere in a header.
    for (size_t split = start + 1; split <= start + kHeaderBytes; ++split)
      all.insert(all.end(), {{start, split}, {split, size}});
    return all;
  }

  void with_each_stretch_zeroed(const std::function<void()>& check) const {
    const auto sound = scratch.contents();
    for (const auto& [from, to] : stretches()) {
      SCOPED_TRACE(fmt::format("zeros from {} to {}", from, to));
      zero(wal, from, to);
      check();
      fs::remove_all(options.folder);
      fs::create_directory(options.folder);
      for (const auto& [path, bytes] : sound) std::ofstream(path) << bytes;
    }
  }

  void expect_goes_on_from(size_t count) const {
    const auto before = scratch.contents();
    EXPECT_EQ(
        must(Log::open({options.folder, options.mark, LogOptions::Mode::kRead}))->last().value,
        count);
    EXPECT_TRUE(scratch.contents() == before);
    must(must(Log::open(options))->append(std::span(lines).subspan(count)));
    must(read_everything(*must(Log::open(options))));
  }
};

TEST_F(UnwrittenSectors, InTheLastRecordAreATornTail) {
  write_and_kill(kBatched - 1, kBatched);
  with_each_stretch_zeroed([&] { expect_goes_on_from(kBatched - 1); });
}

TEST_F(UnwrittenSectors, InAShortLastRecordAreATornTail) {
  write_and_kill(50);
  zero(wal, start_of(1000) + 60);
  expect_goes_on_from(999);
}

TEST_F(UnwrittenSectors, InTheOnlyRecordAreATornTail) {
  write_and_kill(0, 1);
  zero(wal, 0, kPageBytes);
  expect_goes_on_from(0);
}

TEST_F(UnwrittenSectors, InAMarkedRecordAreRefused) {
  write_and_kill(1000, kBatched);
  with_each_stretch_zeroed([&] { expect_refused_untouched(); });
}

TEST_F(UnwrittenSectors, DoNotExcuseEarlierDamage) {
  write_and_kill(50, kBatched);
  flip(wal, start_of(kBatched - 1) + 60);
  with_each_stretch_zeroed([&] { expect_refused_untouched(); });
}

TEST_F(UnwrittenSectors, AreATornTailStillAfterAPowerCutAtAnyStepOfTheNextStart) {
  write_and_kill(50, kBatched);
  zero(wal, next_multiple(kPageBytes, start_of(kBatched)));
  bool struck = true;
  for (uint64_t operation = 0; struck; ++operation) {
    SCOPED_TRACE(fmt::format("operation {}", operation));
    const Scratch copy;
    fs::copy(scratch.path(), copy.path(), fs::copy_options::recursive);
    FaultyDisk disk(operation);
    const LogOptions on_disk{
        .folder = copy.path() / "log", .mark = copy.path() / "mark", .medium = disk.medium()};
    disk.plan(FaultyDisk::Fault::kPowerCut, operation);
    std::ignore = Log::open(on_disk);
    struck = disk.has_struck();
    disk.mend();
    EXPECT_EQ(must(Log::open(on_disk))->last().value, kBatched - 1);
  }
}

// The write-ahead log is deleted only once the manifest's record of the new tables is synced.
TEST_F(UnwrittenSectors, InTheManifestAreATornTail) {
  const Scratch live;
  auto log = must(Log::open({live.path() / "log", live.path() / "mark"}));
  must(log->append(lines));
  must(log->write_mark());
  fs::copy(live.path(), scratch.path(), fs::copy_options::recursive);
  log.reset();
  const Path manifest = file_in(options.folder, "MANIFEST");
  const size_t synced = fs::file_size(manifest);
  fs::copy(live.path() / "log" / manifest.filename(), manifest,
           fs::copy_options::overwrite_existing);
  zero(manifest, synced + 10);
  expect_opens_with(1000);
}

TEST_F(UnwrittenSectors, InASyncedManifestAreRefused) {
  write_and_close();
  const Path manifest = file_in(options.folder, "MANIFEST");
  zero(manifest, fs::file_size(manifest) / 2);
  expect_refused_untouched();
}

}  // namespace
}  // namespace rollcall
