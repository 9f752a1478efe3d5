#include "eventlog/erasing.h"

#include <set>
#include <thread>

#include "core/audit/erasure.h"
#include "core/base/deadline.h"
#include "core/base/text.h"
#include "core/events/words.h"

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
    database->DisableFileDeletions().PermitUncheckedError();
    database->EnableFileDeletions().PermitUncheckedError();  // It looks for what it has missed.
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

Status check_room(const Database& database, const LogOptions& options, Seq first) {
  std::vector<rocksdb::LiveFileMetaData> tables;
  database->GetLiveFilesMetaData(&tables);
  uint64_t needed = limits::kDiskReserveBytes;
  for (const auto& table : tables) {
    if (table.column_family_name == database.events()->GetName() &&
        seq_in(table.largestkey) >= first) {
      needed += table.size;
    }
  }
  uint64_t free = UINT64_MAX;
  env_of(options)->GetFreeSpace(options.folder, &free).PermitUncheckedError();
  if (free >= needed) return ok();
  return fail(Code::kUnavailable, "Rewriting the log's files needs {} MB of free disk",
              needed / 1'000'000 + 1);
}

Status purge_files(const Database& database, const LogOptions& options, Seq first,
                   const std::atomic<bool>& giving_up) {
  FileNames suspects = TRY(files_of_kind(options, ".log"));
  // After a reopening, RocksDB may keep old write-ahead logs until it has something to flush.
  rocksdb::WriteOptions in_memory;
  in_memory.disableWAL = true;
  TRY(to_status(database->Put(in_memory, database.instances(), kPurgeKey, {}),
                "rewrite the log's files"));
  TRY(to_status(database.flush(), "rewrite the log's files"));
  rocksdb::CompactRangeOptions compaction;
  compaction.exclusive_manual_compaction = false;
  const std::string key = event_key(first);
  const rocksdb::Slice from(key);
  TRY(to_status(database->CompactRange(compaction, database.events(), &from, nullptr),
                "rewrite the log's files"));
  suspects.merge(TRY(files_of_kind(options, ".sst")));
  return await_deletion(database, options, std::move(suspects), giving_up);
}

}  // namespace rollcall
