#include "eventlog/erasing.h"

#include <set>
#include <thread>

#include "core/audit/erasure.h"
#include "core/base/deadline.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/events/words.h"
#include "eventlog/room.h"

namespace rollcall {
namespace {

using namespace std::string_view_literals;

// In the index's column family, where no instance's key starts so.
constexpr std::string_view kLastErasureKey = "\0erased"sv;
constexpr std::string_view kPurgeKey = "\0purged"sv;

Error misfit(Seq erasure, Seq seq) {
  return invalid("The erasure at seq {} differs from what erasing the words of event {} gives",
                 erasure.value, seq.value)
      .with("misfit", true)
      .with("damaged", true);
}

// Empty if the line is so already.
Result<std::string> replacement_of(const std::string& line, const EventLine& erasure,
                                   const std::pair<Seq, std::string>& listed, bool rebinding) {
  const std::optional<EventLine> event = EventLine::parse(line);
  if (!event || event->is_about_the_log() ||
      (event->erased && event->erased->by != erasure.seq && !rebinding)) {
    return misfit(erasure.seq, listed.first);
  }
  std::string erased = erased_line(line, erasure.seq);
  if (listed_hash(erased) != listed.second) return misfit(erasure.seq, listed.first);
  return erased == line ? "" : erased;
}

using FileNames = std::set<std::string>;

Result<FileNames> files_of_kind(const LogOptions& options, std::string_view extension) {
  std::vector<rocksdb::Env::FileAttributes> files;
  TRY(to_status(env_of(options)->GetChildrenFileAttributes(options.folder, &files),
                "list the log's files"));
  FileNames names;
  for (const auto& file : files) {
    if (file.name.ends_with(extension) && file.size_bytes > 0) names.insert(file.name);
  }
  return names;
}

// RocksDB deletes a file when the last read lets go of it, and says nothing if that fails.
Status await_deletion(const Database& database, const LogOptions& options, FileNames suspects,
                      const std::atomic<bool>& giving_up) {
  for (const Deadline end = deadline_in(std::chrono::minutes(1)); !giving_up && !has_passed(end);
       std::this_thread::sleep_for(Duration(10))) {
    database.delete_unused_files();
    std::vector<rocksdb::LiveFileMetaData> tables;
    database->GetLiveFilesMetaData(&tables);
    for (const auto& table : tables) suspects.erase(std::filesystem::path(table.name).filename());
    const FileNames present = TRY(files_of_kind(options, ""));
    std::erase_if(suspects, [&](const std::string& name) { return !present.contains(name); });
    TRY(sync_folder(env_of(options), options.folder));
    if (suspects.empty()) return ok();
  }
  return fail(Code::kUnavailable, "The log's old files have not been deleted yet");
}

// A file of events.
struct EventTable {
  Seq first;
  Seq last;
  int level = 0;
  uint64_t bytes = 0;
};

// By their first seqs.
std::vector<EventTable> event_tables(const Database& database) {
  std::vector<rocksdb::LiveFileMetaData> files;
  database->GetLiveFilesMetaData(&files);
  std::vector<EventTable> tables;
  for (const auto& file : files) {
    if (file.column_family_name == database.events()->GetName())
      tables.push_back({seq_in(file.smallestkey), seq_in(file.largestkey), file.level, file.size});
  }
  std::ranges::sort(tables, {}, &EventTable::first);
  return tables;
}

// Of the tables that overlap another, one of the highest. Seqs are appended in order, so only a
// replaced line makes two overlap.
std::optional<EventTable> highest_overlapping(std::span<const EventTable> tables) {
  std::optional<EventTable> highest;
  const EventTable* furthest = nullptr;
  for (const EventTable& table : tables) {
    if (furthest && table.first <= furthest->last) {
      const EventTable& higher = table.level < furthest->level ? table : *furthest;
      if (!highest || higher.level < highest->level) highest = higher;
    }
    if (!furthest || table.last > furthest->last) furthest = &table;
  }
  return highest;
}

struct TableMerge {
  Seq first;
  Seq last;
  uint64_t bytes = 0;

  friend bool operator==(const TableMerge&, const TableMerge&) = default;
};

std::optional<TableMerge> next_merge(const Database& database) {
  const std::vector<EventTable> tables = event_tables(database);
  const std::optional<EventTable> upper = highest_overlapping(tables);
  if (!upper) return std::nullopt;
  // One in level 0 may span the whole log. Any of its seqs is enough to have it cut up.
  TableMerge merge{upper->first, upper->level == 0 ? upper->first : upper->last};
  for (const EventTable& table : tables) {
    if (table.level == 0 || (table.first <= merge.last && table.last >= merge.first))
      merge.bytes += table.bytes;
  }
  return merge;
}

// A merge keeps only the newest line of each seq. RocksDB merges by itself meanwhile, so this goes
// by what the tables are after each step.
Status merge_overlapping_tables(const Database& database, const LogOptions& options) {
  constexpr int kMostTriesInVain = 10;
  int tries_in_vain = 0;
  for (std::optional<TableMerge> merge = next_merge(database); merge;) {
    TRY(check_room_to_purge(database, options));
    rocksdb::CompactRangeOptions compaction;
    compaction.exclusive_manual_compaction = false;
    const std::array keys = {event_key(merge->first), event_key(merge->last)};
    const std::array<rocksdb::Slice, 2> ends = {keys[0], keys[1]};
    TRY(to_status(database->CompactRange(compaction, database.events(), ends.data(), &ends[1]),
                  "rewrite the log's files"));
    const std::optional<TableMerge> next = next_merge(database);
    tries_in_vain = next == merge ? tries_in_vain + 1 : 0;
    if (tries_in_vain == kMostTriesInVain)
      return fail(Code::kUnavailable, "RocksDB has not merged the log's files");
    merge = next;
  }
  return ok();
}

}  // namespace

Result<Replacements> replacements_for(const Database& database, std::span<const std::string> lines,
                                      std::span<const EventLine> events, bool rebinding) {
  Replacements replacements;
  const auto present_line = [&](Seq seq) -> Result<std::string> {
    if (const auto found = replacements.find(seq); found != replacements.end())
      return found->second;
    return seq < events[0].seq ? read_line(database, seq) : lines[seq.value - events[0].seq.value];
  };
  for (const EventLine& event : events) {
    if (event.type != events::LogErased::kType) continue;
    const auto erasure = decode<events::LogErased>(event.data);
    for (const auto& listed : erasure.lines) {
      const Seq seq = listed.first;
      if (erasure.rule != kErasureRule || seq == Seq{} || seq >= event.seq)
        return misfit(event.seq, seq);
      std::string line = TRY(replacement_of(TRY(present_line(seq)), event, listed, rebinding));
      if (!line.empty()) replacements[seq] = std::move(line);
    }
  }
  return replacements;
}

Result<Seq> read_last_erasure(const Database& database) {
  std::string seq;
  const rocksdb::Status found = database->Get({}, database.instances(), kLastErasureKey, &seq);
  if (!found.IsNotFound()) TRY(to_status(found, "read the index"));
  return seq_in(seq);
}

void store_last_erasure(const Database& database, Seq seq, rocksdb::WriteBatch& batch) {
  batch.Put(database.instances(), kLastErasureKey, event_key(seq));
}

ReplacedLinesMark::ReplacedLinesMark(const LogOptions& options)
    : env_(env_of(options)), path_(options.folder / "UNPURGED") {}

Status ReplacedLinesMark::load() {
  if (env_->FileExists(path_).IsNotFound()) return ok();
  std::string text;
  TRY(to_status(rocksdb::ReadFileToString(env_, path_, &text), "read UNPURGED"));
  first_ = {std::max<uint64_t>(parse_count(trim(text)).value_or(1), 1)};
  return ok();
}

Log::ReplacedLines ReplacedLinesMark::replaced_lines() const {
  const std::scoped_lock lock(mutex_);
  return {first_, version_, instances_};
}

Status ReplacedLinesMark::cover(const Replacements& replacements,
                                const std::function<Status()>& write) {
  const std::scoped_lock lock(mutex_);
  ++version_;
  for (const auto& [seq, line] : replacements) {
    if (const std::string_view id = EventLine::parse(line)->instance_id; !id.empty())
      instances_.emplace(id);
  }
  const Seq first = replacements.begin()->first;
  if (!is_set() || first < first_.load()) {
    TRY(replace_file(env_, path_, fmt::format("{}\n", first.value)));
    first_ = first;
  }
  return write();
}

Status ReplacedLinesMark::clear(const Log::ReplacedLines& purged) {
  const std::scoped_lock lock(mutex_);
  if (purged.version != version_ || !is_set()) return ok();
  if (const rocksdb::Status deleted = env_->DeleteFile(path_); !deleted.IsPathNotFound())
    TRY(to_status(deleted, "delete UNPURGED"));
  first_ = Seq{};
  instances_.clear();
  return ok();
}

uint64_t bytes_to_erase_in(const Database& database, std::span<const Seq> seqs) {
  // A new line, with its place in a log_erased: in a table, and first in the write-ahead log.
  constexpr uint64_t kPackedLineBytes = 200;
  constexpr uint64_t kLineBytes = 600;
  constexpr uint64_t kWriteAheadBytes = 32 * limits::kMiB;
  uint64_t bytes =
      seqs.size() * kPackedLineBytes + std::min(seqs.size() * kLineBytes, kWriteAheadBytes);
  for (const EventTable& table : event_tables(database)) {
    const auto next = std::ranges::lower_bound(seqs, table.first);
    if (table.level == 0 || (next != seqs.end() && *next <= table.last)) bytes += table.bytes;
  }
  return bytes;
}

Status check_room_to_purge(const Database& database, const LogOptions& options) {
  return check_room_at(options, "Rewriting the log's files",
                       next_merge(database).value_or(TableMerge()).bytes);
}

Status purge_files(const Database& database, const LogOptions& options,
                   const std::atomic<bool>& giving_up) {
  FileNames suspects = TRY(files_of_kind(options, ".log"));
  // After a reopening, RocksDB may keep old write-ahead logs until it has something to flush.
  rocksdb::WriteOptions in_memory;
  in_memory.disableWAL = true;
  TRY(to_status(database->Put(in_memory, database.instances(), kPurgeKey, {}),
                "rewrite the log's files"));
  TRY(to_status(database.flush(), "rewrite the log's files"));
  TRY(merge_overlapping_tables(database, options));
  suspects.merge(TRY(files_of_kind(options, ".sst")));
  return await_deletion(database, options, std::move(suspects), giving_up);
}

}  // namespace rollcall
