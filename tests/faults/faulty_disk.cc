#include "tests/faults/faulty_disk.h"

#include <fstream>
#include <thread>

#include <sqlite3.h>
#include <unistd.h>

#include "tests/support/results.h"

namespace rollcall {

using rocksdb::FileOptions;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// A sync is only noted, never done: the files need outlive no real power cut.
class FaultyDisk::WritePath : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  WritePath(FaultyDisk& disk, const Path& path, std::unique_ptr<FSWritableFile> file)
      : FSWritableFileOwnerWrapper(std::move(file)),
        disk_(disk),
        is_log_(path.extension() == ".log"),
        extent_(disk.extents_[path] = std::make_shared<Extent>()) {}

  // In two halves, so that a failure can leave a short write behind.
  IOStatus Append(const rocksdb::Slice& data, const IOOptions&, IODebugContext*) override {
    const std::string_view bytes = data.ToStringView();
    const IOStatus first = write(bytes.substr(0, bytes.size() / 2));
    return first.ok() ? write(bytes.substr(bytes.size() / 2)) : first;
  }

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo&, IODebugContext* debug) override {
    return Append(data, options, debug);
  }

  IOStatus Sync(const IOOptions&, IODebugContext*) override {
    return disk_.attempt(is_log_ ? Act::kLogSync : Act::kChange, [this] {
      if (!is_log_ || !disk_.ignores_syncs_) extent_->synced = extent_->written;
      return IOStatus::OK();
    });
  }

  IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
    return Sync(options, debug);
  }

 private:
  IOStatus write(std::string_view bytes) {
    return disk_.attempt(Act::kChange, [&] {
      extent_->written += bytes.size();
      return target()->Append(bytes, {}, nullptr);
    });
  }

  FaultyDisk& disk_;
  const bool is_log_;
  const std::shared_ptr<Extent> extent_;
};

class FaultyDisk::Reader : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  Reader(FaultyDisk& disk, std::unique_ptr<FSSequentialFile> file)
      : FSSequentialFileOwnerWrapper(std::move(file)), disk_(disk) {}

  IOStatus Read(size_t count, const IOOptions& options, rocksdb::Slice* result, char* buffer,
                IODebugContext* debug) override {
    *result = {};
    return disk_.attempt(Act::kRead,
                         [&] { return target()->Read(count, options, result, buffer, debug); });
  }

 private:
  FaultyDisk& disk_;
};

class FaultyDisk::Folder : public rocksdb::FSDirectory {
 public:
  Folder(FaultyDisk& disk, Path path) : disk_(disk), path_(std::move(path)) {}

  IOStatus Fsync(const IOOptions&, IODebugContext*) override {
    return disk_.attempt(Act::kChange, [this] {
      disk_.changes_.erase(path_);
      return IOStatus::OK();
    });
  }

  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }

 private:
  FaultyDisk& disk_;
  const Path path_;
};

class FaultyDisk::Files : public rocksdb::FileSystemWrapper {
 public:
  explicit Files(FaultyDisk& disk) : FileSystemWrapper(FileSystem::Default()), disk_(disk) {}

  const char* Name() const override { return "FaultyDisk"; }

  IOStatus NewWritableFile(const std::string& name, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    return disk_.attempt(Act::kChange, [&] {
      disk_.note_change(tidy(name));
      const IOStatus status = target()->NewWritableFile(name, options, file, debug);
      if (status.ok()) *file = std::make_unique<WritePath>(disk_, tidy(name), std::move(*file));
      return status;
    });
  }

  IOStatus NewSequentialFile(const std::string& name, const FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* file,
                             IODebugContext* debug) override {
    return disk_.attempt(Act::kRead, [&] {
      const IOStatus status = target()->NewSequentialFile(name, options, file, debug);
      if (status.ok()) *file = std::make_unique<Reader>(disk_, std::move(*file));
      return status;
    });
  }

  IOStatus NewRandomAccessFile(const std::string& name, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext* debug) override {
    return disk_.attempt(Act::kRead,
                         [&] { return target()->NewRandomAccessFile(name, options, file, debug); });
  }

  IOStatus NewDirectory(const std::string& name, const IOOptions&,
                        std::unique_ptr<rocksdb::FSDirectory>* folder, IODebugContext*) override {
    return disk_.attempt(Act::kRead, [&] {
      *folder = std::make_unique<Folder>(disk_, tidy(name));
      return IOStatus::OK();
    });
  }

  IOStatus GetChildren(const std::string& name, const IOOptions& options,
                       std::vector<std::string>* children, IODebugContext* debug) override {
    return disk_.attempt(Act::kRead,
                         [&] { return target()->GetChildren(name, options, children, debug); });
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    return disk_.attempt(Act::kChange, [&] {
      if (is_present(from)) disk_.note_change(tidy(to), tidy(from));
      return target()->RenameFile(from, to, options, debug);
    });
  }

  IOStatus DeleteFile(const std::string& name, const IOOptions& options,
                      IODebugContext* debug) override {
    return disk_.attempt(Act::kChange, [&] {
      disk_.note_change(tidy(name));
      return target()->DeleteFile(name, options, debug);
    });
  }

  IOStatus GetFreeSpace(const std::string&, const IOOptions&, uint64_t* free,
                        IODebugContext*) override {
    const auto look = [&] {
      *free = disk_.free_bytes;
      return IOStatus::OK();
    };
    return covering_ == &disk_ ? disk_.attempt(Act::kRead, look) : look();
  }

  IOStatus LockFile(const std::string& name, const IOOptions& options, rocksdb::FileLock** lock,
                    IODebugContext* debug) override {
    disk_.on_writable_open();
    return target()->LockFile(name, options, lock, debug);
  }

 private:
  // RocksDB doubles some slashes.
  static Path tidy(const Path& name) { return name.lexically_normal(); }

  FaultyDisk& disk_;
};

// RocksDB sleeps for a second after each failed flush, which would add minutes to the tests.
class FaultyDisk::Sleepless : public rocksdb::EnvWrapper {
 public:
  explicit Sleepless(const std::shared_ptr<Files>& files)
      : EnvWrapper(rocksdb::NewCompositeEnv(files)) {
    file_system_ = files;
  }

  void SleepForMicroseconds(int) override { std::this_thread::yield(); }
};

FaultyDisk::FaultyDisk(uint64_t seed)
    : random_(seed),
      env_(std::make_unique<Sleepless>(std::make_shared<Files>(*this))),
      medium_{env_.get()} {}

FaultyDisk::~FaultyDisk() {
  if (covering_ != this) return;
  sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
  system->xSetSystemCall(system, nullptr, nullptr);
  covering_ = nullptr;
}

ssize_t FaultyDisk::write_for_sqlite(int file, const void* bytes, size_t size, off_t offset) {
  const IOStatus status = covering_->attempt(Act::kChange, [] { return IOStatus::OK(); });
  if (status.ok()) return pwrite(file, bytes, size, offset);
  errno = status.IsNoSpace() ? ENOSPC : EIO;
  return -1;
}

void FaultyDisk::cover_sqlite_and_free_space() {
  covering_ = this;
  sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
  // A build of SQLite uses one of the two.
  const char* const name = system->xGetSystemCall(system, "pwrite64") ? "pwrite64" : "pwrite";
  system->xSetSystemCall(system, name, reinterpret_cast<sqlite3_syscall_ptr>(write_for_sqlite));
}

void FaultyDisk::plan(Fault fault, uint64_t operations, std::function<void()> on_strike) {
  const std::scoped_lock lock(mutex_);
  on_strike_ = std::move(on_strike);
  fault_ = fault;
  countdown_ = operations;
  struck_ = false;
}

bool FaultyDisk::has_struck() const {
  const std::scoped_lock lock(mutex_);
  return struck_;
}

bool FaultyDisk::call_off_unless_struck() {
  const std::scoped_lock lock(mutex_);
  if (!struck_) fault_.reset();
  return struck_;
}

void FaultyDisk::ignore_syncs() {
  const std::scoped_lock lock(mutex_);
  ignores_syncs_ = true;
}

void FaultyDisk::mend() {
  const std::scoped_lock lock(mutex_);
  if (fault_ == Fault::kPowerCut) lose_unsynced();
  fault_.reset();
  struck_ = false;
}

IOStatus FaultyDisk::attempt(Act act, const std::function<IOStatus()>& operation) {
  const std::scoped_lock lock(mutex_);
  if (!strikes(act)) return operation();
  return fault_ == Fault::kNoSpace ? IOStatus::NoSpace("injected") : IOStatus::IOError("injected");
}

bool FaultyDisk::strikes(Act act) {
  if (!fault_ || (fault_ == Fault::kNoSpace && act == Act::kRead) ||
      (fault_ == Fault::kFailedSync && act != Act::kLogSync)) {
    return false;
  }
  if (struck_) return fault_ == Fault::kNoSpace || fault_ == Fault::kPowerCut;
  struck_ = countdown_-- == 0;
  if (struck_) on_strike_();
  return struck_ && fault_ != Fault::kHarmless;
}

void FaultyDisk::note_change(const Path& path, const Path& renamed_from) {
  Change change{path, renamed_from, {}, std::exchange(extents_[path], nullptr)};
  if (is_present(path)) change.former_content = must(read_file(path));
  if (!renamed_from.empty()) std::swap(extents_[path], extents_[renamed_from]);
  changes_[path.parent_path()].push_back(std::move(change));
}

void FaultyDisk::undo(const Change& change) {
  if (change.renamed_from.empty()) {
    std::filesystem::remove(change.path);
  } else {
    std::filesystem::rename(change.path, change.renamed_from);
    extents_[change.renamed_from] = extents_[change.path];
  }
  if (change.former_content) std::ofstream(change.path) << *change.former_content;
  extents_[change.path] = change.former_extent;
}

// A folder's changes reach the disk in order, as on a journalling file system.
void FaultyDisk::lose_unsynced() {
  for (auto& [folder, changes] : std::exchange(changes_, {})) {
    const size_t kept = random_() % (changes.size() + 1);
    for (; changes.size() > kept; changes.pop_back()) undo(changes.back());
  }
  for (const auto& [path, extent] : std::exchange(extents_, {})) {
    if (!extent || extent->written == extent->synced) continue;
    const uint64_t unsynced = extent->written - extent->synced;
    const uint64_t torn = random_() % 2 == 0 ? 0 : random_() % (unsynced + 1);
    std::filesystem::resize_file(path, extent->synced + torn);
  }
}

}  // namespace rollcall
