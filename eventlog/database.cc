#include "eventlog/database.h"

#include <boost/endian/conversion.hpp>
#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include "core/base/limits.h"
#include "eventlog/torn_tail.h"

namespace rollcall {
namespace {

using limits::kKiB;
using limits::kMiB;

// RocksDB's own logger aborts the process when the disk is full.
class SilentLogger : public rocksdb::Logger {
 public:
  using rocksdb::Logger::Logv;
  void Logv(const char*, va_list) override {}
};

// The log recovers from a full disk by being reopened. RocksDB's own recovery can be left half
// done, and then closing waits for it for ever.
class NoOwnRecovery : public rocksdb::EventListener {
 public:
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason, rocksdb::Status,
                            bool* recovers) override {
    *recovers = false;
  }
};

rocksdb::DBOptions database_options(const LogOptions& log, LogOptions::Mode mode) {
  rocksdb::DBOptions options;
  options.env = env_of(log);
  options.info_log = std::make_shared<SilentLogger>();
  options.create_if_missing = options.create_missing_column_families =
      mode == LogOptions::Mode::kWrite;
  // The default mode drops everything after a damaged record and reports success.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  if (mode == LogOptions::Mode::kSalvage) {
    options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  }
  options.max_bgerror_resume_count = 0;
  options.listeners.push_back(std::make_shared<NoOwnRecovery>());
  options.db_host_id.clear();  // Or every table would name this machine.
  options.max_total_wal_size = 16 * kMiB;
  options.allow_fallocate = false;  // It would take 70 MB for an empty log.
  options.max_open_files = 200;
  options.max_file_opening_threads = 1;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.allow_concurrent_memtable_write = false;  // There is one writer.
  return options;
}

// After an erasure, a new table holds old seqs and new ones, and so spans all the tables between.
// Merging it with those would rewrite them all. So level 1 is kept empty, and serves only to cut
// such a table where it skips many others. Each piece is then merged with its own few in level 2.
rocksdb::ColumnFamilyOptions with_narrow_merges(rocksdb::ColumnFamilyOptions options) {
  options.level_compaction_dynamic_level_bytes = false;
  options.max_bytes_for_level_base = 1;
  options.max_bytes_for_level_multiplier = 1e15;
  options.max_compaction_bytes = 12 * kMiB;
  options.target_file_size_base = 6 * kMiB;
  // RocksDB would count all of level 2 as due for a merge, and hold up writes to a long log.
  options.soft_pending_compaction_bytes_limit = options.hard_pending_compaction_bytes_limit = 0;
  return options;
}

std::vector<rocksdb::ColumnFamilyDescriptor> family_options() {
  // One cache for the log and every followed copy.
  static const auto cache = rocksdb::NewLRUCache(16 * kMiB, 2);
  const auto family = [](size_t block_bytes, size_t memtable_bytes) {
    rocksdb::BlockBasedTableOptions table;
    table.format_version = 5;  // Later defaults would shut out a build with Debian 12's RocksDB.
    table.block_cache = cache;
    table.block_size = block_bytes;
    table.block_restart_interval = 64;
    table.cache_index_and_filter_blocks = true;
    rocksdb::ColumnFamilyOptions options;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    options.compression = rocksdb::kLZ4Compression;
    options.write_buffer_size = memtable_bytes;
    options.max_write_buffer_number = 3;
    options.ttl = 0;
    return options;
  };
  // Events and nodes arrive in key order, so their tables are moved down and never rewritten. The
  // index is written all over, which universal compaction handles with the least rewriting.
  rocksdb::ColumnFamilyOptions instances = family(16 * kKiB, 8 * kMiB);
  instances.compaction_style = rocksdb::kCompactionStyleUniversal;
  instances.level0_file_num_compaction_trigger = 8;
  instances.target_file_size_base = 16 * kMiB;
  return {{rocksdb::kDefaultColumnFamilyName, with_narrow_merges(family(32 * kKiB, 16 * kMiB))},
          {"nodes", family(4 * kKiB, kMiB)},
          {"instances", instances}};
}

void append_big_endian(std::string& key, uint64_t number) {
  const uint64_t big = boost::endian::native_to_big(number);
  key.append(reinterpret_cast<const char*>(&big), sizeof big);
}

}  // namespace

rocksdb::Env* env_of(const LogOptions& options) {
  return options.medium ? options.medium->env : rocksdb::Env::Default();
}

Error damage(std::string_view what) {
  return fail(Code::kUnavailable, "The log is damaged: {}", what).with("damaged", true);
}

Error unreadable(Seq seq) { return damage(fmt::format("event {} is unreadable", seq.value)); }

Status to_status(const rocksdb::Status& status, std::string_view action) {
  if (status.ok()) return ok();
  if (status.IsCorruption() || status.IsNotFound() || status.IsPathNotFound()) {
    return damage(status.ToString());
  }
  Error error = fail(Code::kUnavailable, "Cannot {}: {}", action, status.ToString());
  if (status.IsNoSpace()) return std::move(error).with("needs_room", true);
  return error;
}

Status sync_folder(rocksdb::Env* env, const std::filesystem::path& folder) {
  std::unique_ptr<rocksdb::Directory> opened;
  const rocksdb::Status status = env->NewDirectory(folder, &opened);
  return to_status(status.ok() ? opened->Fsync() : status, "write " + folder.string());
}

Status replace_file(rocksdb::Env* env, const std::filesystem::path& path,
                    std::string_view content) {
  const std::string draft = path.string() + ".new";
  rocksdb::Status status = rocksdb::WriteStringToFile(env, content, draft, true);
  if (status.ok()) status = env->RenameFile(draft, path);
  if (!status.ok()) env->DeleteFile(draft);
  TRY(to_status(status, "write " + path.filename().string()));
  return sync_folder(env, path.parent_path());
}

Result<std::unique_ptr<Database>> Database::open(const LogOptions& options, LogOptions::Mode mode,
                                                 Compaction compaction) {
  auto database = std::make_unique<Database>();
  rocksdb::DBOptions settings = database_options(options, mode);
  if (mode != LogOptions::Mode::kSalvage)
    database->without_torn_tails_ = TRY(hide_torn_tails(settings.env, options.folder));
  if (database->without_torn_tails_) settings.env = database->without_torn_tails_.get();
  std::vector<rocksdb::ColumnFamilyDescriptor> families = family_options();
  for (auto& family : families)
    family.options.disable_auto_compactions = compaction == Compaction::kHeld;
#if ROCKSDB_MAJOR >= 11
  std::unique_ptr<rocksdb::DB> db;
#else
  rocksdb::DB* db = nullptr;
#endif
  const rocksdb::Status status =
      mode == LogOptions::Mode::kWrite
          ? rocksdb::DB::Open(settings, options.folder, families, &database->families_, &db)
          : rocksdb::DB::OpenForReadOnly(settings, options.folder, families, &database->families_,
                                         &db);
  // NOLINTNEXTLINE(performance-move-const-arg): in newer releases it is a unique_ptr.
  database->db_ = std::unique_ptr<rocksdb::DB>(std::move(db));
  TRY(to_status(status, "open the log"));
  return database;
}

Status Database::repair(const LogOptions& options) {
  return to_status(
      rocksdb::RepairDB(options.folder, database_options(options, LogOptions::Mode::kWrite),
                        family_options()),
      "repair the log");
}

Database::~Database() {
  if (!db_) return;
  for (rocksdb::ColumnFamilyHandle* family : families_) db_->DestroyColumnFamilyHandle(family);
  db_->Close();  // Whatever was acknowledged is synced already, so an error here loses nothing.
}

std::unique_ptr<rocksdb::Iterator> Database::iterate(rocksdb::ColumnFamilyHandle* family,
                                                     bool long_scan) const {
  rocksdb::ReadOptions options;
  options.fill_cache = !long_scan;
  return std::unique_ptr<rocksdb::Iterator>(db_->NewIterator(options, family));
}

rocksdb::Status Database::flush() const { return db_->Flush({}, families_); }
void Database::freeze() const { rocksdb::CancelAllBackgroundWork(db_.get(), true); }

// It looks for them when deletions are allowed again. That must not be forced: after a failed write
// to its MANIFEST, RocksDB forbids them itself, since it cannot tell which files that now names.
void Database::delete_unused_files() const {
  db_->DisableFileDeletions().PermitUncheckedError();
#if ROCKSDB_MAJOR >= 9
  db_->EnableFileDeletions().PermitUncheckedError();
#else
  db_->EnableFileDeletions(/*force=*/false).PermitUncheckedError();
#endif
}

bool Database::has_failed_in_background() const {
  uint64_t errors = 0;
  return db_->GetIntProperty(rocksdb::DB::Properties::kBackgroundErrors, &errors) && errors > 0;
}

Status Database::release_compaction() const {
  return to_status(db_->EnableAutoCompaction(families_), "open the log");
}

std::string event_key(Seq seq) {
  std::string key;
  append_big_endian(key, seq.value);
  return key;
}

std::string node_key(merkle::Node node) {
  return event_key({node.end()}) + static_cast<char>(node.level);
}

std::string instance_key(std::string_view id, Seq seq) {
  std::string key;
  key.reserve(id.size() + 1 + sizeof seq);
  key.append(id).push_back('\0');
  append_big_endian(key, seq.value);
  return key;
}

Seq seq_in(rocksdb::Slice key) {
  if (key.size() < sizeof(Seq)) return {};
  const char* number = key.data() + key.size() - sizeof(Seq);
  return {boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(number))};
}

}  // namespace rollcall
