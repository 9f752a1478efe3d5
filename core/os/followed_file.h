#pragma once

#include "core/os/files.h"

namespace rollcall {

// A file that another program writes. Looking at one that has not changed costs one system call.
// Of more than `most` bytes only the last are read, and what is not a plain file reads as empty.
class FollowedFile {
 public:
  // The whole lines that were added since the last look.
  std::string new_lines(const Path& path, size_t most);
  // All of it, if it has changed since the last look.
  std::string if_changed(const Path& path, size_t most);

 private:
  std::string read(const Path& path, size_t most, bool only_new);

  uint64_t inode_ = 0;
  int64_t size_ = 0;
  int64_t modified_ns_ = 0;
  int64_t offset_ = 0;
};

}  // namespace rollcall
