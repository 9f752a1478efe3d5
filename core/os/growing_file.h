// Reading a file that another program writes, in memory that does not grow with its size.
#pragma once

#include <functional>

#include "core/base/limits.h"
#include "core/base/time.h"
#include "core/os/files.h"

namespace rollcall {

inline constexpr size_t kRecordBytes = 16 * limits::kMiB;

struct FileStamp {
  uint64_t inode = 0;
  int64_t size = 0;
  Timestamp modified;

  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

// Nothing unless it is a plain file.
std::optional<FileStamp> stamp_of(const Path& file);

// Gives it in pieces from `offset` on, and moves that past them, until `take` gives false.
Status read_pieces(const Path& file, int64_t& offset,
                   const std::function<bool(std::string_view)>& take);

// Makes records of pieces: a line each, or else one of them all.
class RecordSplitter {
 public:
  using Take = std::function<bool(std::string_view record)>;

  RecordSplitter(bool by_line, Take take) : by_line_(by_line), take_(std::move(take)) {}

  void feed(std::string_view bytes);
  // Gives what no newline has ended.
  void finish();
  // The bytes of that.
  int64_t unended() const { return static_cast<int64_t>(unended_); }

  uint64_t skipped = 0;  // Records over kRecordBytes, and those that `take` gave false for.

 private:
  void hold(std::string_view bytes);
  void give(std::string_view record);

  const bool by_line_;
  const Take take_;
  std::string held_;
  size_t unended_ = 0;
};

}  // namespace rollcall
