// Private to this folder: RocksDB as rollcall sets it up, and how keys are laid out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <rocksdb/db.h>
#include <rocksdb/env.h>

#include "eventlog/log.h"

namespace rollcall {

struct Medium {
  rocksdb::Env* env = nullptr;
};

rocksdb::Env* env_of(const LogOptions& options);
Status to_status(const rocksdb::Status& status, std::string_view action);

// Makes its creations, renames and deletions outlast a power cut.
Status sync_folder(rocksdb::Env* env, const std::filesystem::path& folder);
// Replaces a file so that a power cut leaves the old content or the new.
Status replace_file(rocksdb::Env* env, const std::filesystem::path& path, std::string_view content);

class Database {
 public:
  // Compaction deletes tables, so it must be held while a read-only database has the same folder.
  enum class Compaction { kRunning, kHeld };

  static Result<std::unique_ptr<Database>> open(const LogOptions& options, LogOptions::Mode mode,
                                                Compaction compaction = Compaction::kRunning);
  ~Database();
  static Status repair(const LogOptions& options);

  rocksdb::DB* operator->() const { return db_.get(); }
  std::unique_ptr<rocksdb::Iterator> iterate(rocksdb::ColumnFamilyHandle* family,
                                             bool long_scan) const;

  rocksdb::ColumnFamilyHandle* events() const { return families_[0]; }     // seq: line
  rocksdb::ColumnFamilyHandle* nodes() const { return families_[1]; }      // end, level: hash
  rocksdb::ColumnFamilyHandle* instances() const { return families_[2]; }  // id, 0, seq: run

  // Moves what is in memory into tables, so that the next open has nothing to replay.
  rocksdb::Status flush() const;
  // RocksDB does that by itself, but does not try again if it fails.
  void delete_unused_files() const;
  // Whether a flush or a merge has failed, after which it refuses all writes.
  bool has_failed_in_background() const;
  Status release_compaction() const;
  // Ends its flushes and compactions for good. It can still be read.
  void freeze() const;

 private:
  std::unique_ptr<rocksdb::Env> without_torn_tails_;  // If there were any. It must outlive db_.
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
};

// Numbers in keys are big-endian, so that byte order is log order.
std::string event_key(Seq seq);
std::string node_key(merkle::Node node);
std::string instance_key(std::string_view id, Seq seq);
// Of an event key or an instance key.
Seq seq_in(rocksdb::Slice key);

}  // namespace rollcall
