// Reads a transcript's file a record at a time, in memory that does not grow with its size.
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
};

// Nothing unless it is a plain file.
std::optional<FileStamp> stamp_of(const Path& file);

// Gives each line from `offset` on, and moves that past them. A ".json" is one record, and a ".zst"
// is unpacked. A last line with no newline is given only if the file `is_whole`.
// Counts the records that are too large or that `take` refuses, and a file that cannot be read.
uint64_t read_records(const Path& file, int64_t& offset, bool is_whole,
                      const std::function<bool(std::string_view)>& take);

}  // namespace rollcall
