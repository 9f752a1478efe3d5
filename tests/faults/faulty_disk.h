// Real files behind a disk that can fail, and that forgets in a power cut what was not synced.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <random>

#include <rocksdb/file_system.h>

#include "core/os/files.h"
#include "eventlog/database.h"

namespace rollcall {

class FaultyDisk {
 public:
  enum class Fault {
    kError,       // One operation fails.
    kNoSpace,     // That one and every later change fail, until mend. Reads work.
    kPowerCut,    // That one and all later ones fail, until mend.
    kFailedSync,  // One sync of the write-ahead log fails. Only those are counted.
    kHarmless,    // Nothing fails. It is for what `on_strike` does.
  };

  explicit FaultyDisk(uint64_t seed = 0);
  ~FaultyDisk();

  const Medium* medium() const { return &medium_; }

  // Lets `operations` more succeed first.
  void plan(Fault fault, uint64_t operations = 0, std::function<void()> on_strike = [] {});
  // For as long as this lasts, SQLite's writes and the looks at free space are operations too.
  void cover_sqlite_and_free_space();
  bool has_struck() const;
  // Drops the plan unless it has struck. True if it has.
  bool call_off_unless_struck();
  // Makes the disk work again. After a power cut no file may be open: each loses its unsynced
  // bytes or keeps a torn part of them, and each folder loses its latest unsynced changes.
  void mend();
  // From now on the write-ahead log is as durable as if nobody asked for it to be synced.
  void ignore_syncs();

  std::atomic<uint64_t> free_bytes = uint64_t{1} << 40;  // What it says. No write goes by it.
  std::function<void()> on_writable_open = [] {};        // Called as such an open begins.

 private:
  class Files;
  class WritePath;
  class Reader;
  class Folder;
  class Sleepless;

  enum class Act { kRead, kChange, kLogSync };

  struct Extent {
    uint64_t written = 0;
    uint64_t synced = 0;
  };

  // A creation, a rename or a deletion that its folder has not synced, and how to undo it.
  struct Change {
    Path path;
    Path renamed_from;
    std::optional<std::string> former_content;
    std::shared_ptr<Extent> former_extent;
  };

  // Runs `operation` under the lock, unless it is to fail.
  rocksdb::IOStatus attempt(Act act, const std::function<rocksdb::IOStatus()>& operation);
  bool strikes(Act act);
  static ssize_t write_for_sqlite(int file, const void* bytes, size_t size, off_t offset);
  void note_change(const Path& path, const Path& renamed_from = {});
  void undo(const Change& change);
  void lose_unsynced();

  mutable std::mutex mutex_;  // RocksDB works on threads of its own.
  std::mt19937_64 random_;
  std::optional<Fault> fault_;
  uint64_t countdown_ = 0;
  std::function<void()> on_strike_;
  static inline FaultyDisk* covering_ = nullptr;
  bool struck_ = false;
  bool ignores_syncs_ = false;
  std::map<Path, std::shared_ptr<Extent>> extents_;
  std::map<Path, std::vector<Change>> changes_;  // By folder, oldest first.
  std::unique_ptr<rocksdb::Env> env_;
  Medium medium_;
};

}  // namespace rollcall
