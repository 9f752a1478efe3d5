// Private to this folder: replacing erased lines, and getting the old ones out of the files.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "core/events/line.h"
#include "eventlog/reading.h"

namespace rollcall {

using Replacements = std::map<Seq, std::string>;

// The new lines that the log_erased events among `lines` call for. `events` are the lines, parsed.
Result<Replacements> replacements_for(const Database& database, std::span<const std::string> lines,
                                      std::span<const EventLine> events, bool rebinding);

Result<Seq> read_last_erasure(const Database& database);
void store_last_erasure(const Database& database, Seq seq, rocksdb::WriteBatch& batch);

// The file UNPURGED, which is there from before a line is replaced until the old one is in no file.
class ReplacedLinesMark {
 public:
  explicit ReplacedLinesMark(const LogOptions& options);

  Status load();
  bool is_set() const { return first_.load() != Seq{}; }
  Log::ReplacedLines replaced_lines() const;
  // Marks them, and then has `write` store them.
  Status cover(const Replacements& replacements, const std::function<Status()>& write);
  // For when a write that seemed to fail may have replaced lines after all.
  void doubt() { ++version_; }
  // Does nothing if there is more than was purged.
  Status clear(const Log::ReplacedLines& purged);

 private:
  rocksdb::Env* const env_;
  const std::filesystem::path path_;
  mutable std::mutex mutex_;
  std::atomic<Seq> first_{Seq{}};
  std::atomic<uint64_t> version_ = 0;
  std::set<InstanceId> instances_;
};

uint64_t bytes_to_erase_in(const Database& database, std::span<const Seq> seqs);
// For its next step. A purge that ran out of room would stop writes too.
Status check_room_to_purge(const Database& database, const LogOptions& options);
// Leaves no replaced line in the database's folder. It waits for the reads that hold such files
// open.
Status purge_files(const Database& database, const LogOptions& options,
                   const std::atomic<bool>& giving_up);

}  // namespace rollcall
