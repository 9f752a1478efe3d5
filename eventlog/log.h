// The durable log: event lines in order, indexed by instance, under a Merkle tree.
//
// Threads: one thread at a time may call append, reopen and write_mark. The rest may be called from
// any thread at any time, and shows only what has been synced.
//
// Failure: after append fails, nobody knows whether its lines were stored. Further appends are
// refused until reopen succeeds; last() then tells. Reads go on throughout.
//
// Erasing: appending a log_erased replaces the lines that it lists, in the same atomic write. The
// old ones are then in no read, but are still in the files until `purge`.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "core/audit/merkle.h"
#include "core/base/error.h"
#include "core/base/id.h"

namespace rollcall {

struct Medium;  // What the files are kept on. Tests supply one that fails.

struct LogOptions {
  enum class Mode {
    kWrite,    // Creates the log if there is none.
    kRead,     // Changes nothing.
    kSalvage,  // Changes nothing, and shows whatever precedes the first damage. No index.
  };

  std::filesystem::path folder;
  std::filesystem::path mark;  // Where the head mark is kept, outside the folder.
  Mode mode = Mode::kWrite;
  const Medium* medium = nullptr;
  uint64_t index_interval = 100'000;  // The index is stored once in so many events.
  bool rebinding = false;  // A log_erased may list erased lines whose own log_erased was lost.
};

// Part of a log, both ends included.
struct Range {
  Seq first{1};
  Seq last{UINT64_MAX};
  bool descending = false;
  InstanceId instance_id;        // If set, only this instance's events, found through the index.
  bool skip_heartbeats = false;  // Only with instance_id.
};

// Errors with the detail "damaged".
Error damage(std::string_view what);
Error unreadable(Seq seq);

// Whether the cause of an error is a lack of disk space.
bool is_lack_of_room(const Error& error);

class Log {
 public:
  // The old lines that the files may still hold.
  struct ReplacedLines {
    Seq first;  // The earliest, or 0 if there are none.
    uint64_t version = 0;
    std::set<InstanceId> instances;  // Whose lines were replaced since the log was opened.
  };

  // Refuses, without changing a byte, a newer format, a damaged log, and one that is not an
  // extension of its head mark. Errors that mean damage have the detail "damaged".
  static Result<std::unique_ptr<Log>> open(const LogOptions& options);
  ~Log();

  // Stores all the lines or none, and returns once they are synced. They must continue the log.
  // A log_erased that does not fit the lines that it lists is refused, with the detail "misfit".
  Status append(std::span<const std::string> lines);
  // Waits for the reads that are under way, and holds up none.
  Status reopen();
  // Records the size and root outside the database, if they have changed.
  Status write_mark();

  // 1 until it holds an erasure, and 2 from then on.
  int format() const;
  // The last log_erased, or 0. It may be one that is still being written.
  Seq last_erasure() const;
  bool has_replaced_lines() const;
  // Waits for an erasure that is being written.
  ReplacedLines replaced_lines() const;
  // Rewrites the files that hold it, while appends go on. For one thread at a time.
  Status purge(const ReplacedLines& replaced_lines);
  // Makes this purge and all later ones give up.
  void stop_purging();

  // On the log's disk. Nothing if that cannot be found out.
  std::optional<uint64_t> free_bytes() const;
  // What of that can be taken by work that can wait.
  uint64_t spare_bytes() const;
  // Refuses work that would leave too little room for appends. `work` begins the message.
  Status check_room(std::string_view work, uint64_t bytes) const;
  // About what it takes to replace these lines, which are in order, and to purge them.
  Result<uint64_t> bytes_to_erase(std::span<const Seq> seqs) const;
  // Of its files.
  uint64_t stored_bytes() const;

  Seq last() const;
  // How far the head mark reaches. Only these events may be signed for.
  Seq marked() const;
  Result<std::string> read(Seq seq) const;
  // Calls `visit` until it returns false. The line is valid during the call only, and `visit` may
  // read the log.
  Status scan(const Range& range, const std::function<bool(Seq, std::string_view)>& visit) const;
  // The first event at or after `time`, or one past the last.
  Result<Seq> seek(Timestamp time) const;
  // True also if the index cannot be read: better to pass over an id than to use one twice.
  bool mentions(const InstanceId& id) const;
  // Reads every table, the index and the tree included, against its checksums.
  Status check_files() const;
  // Whether any read since it was opened has found damage.
  bool has_met_damage() const;

  // Valid while the log is.
  merkle::NodeReader nodes() const;

 private:
  class Impl;
  explicit Log(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace rollcall
