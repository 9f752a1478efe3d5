// Tells a file that was written with something new from one that was only written again.
#pragma once

#include <map>
#include <string>

#include "core/base/time.h"
#include "core/os/files.h"

namespace rollcall {

namespace git {
class Repository;
}

class FileContents {
 public:
  // Reads the file, unless it has done so since `changed`. Gives whether it is as it was at the
  // reading before, or as git had it before it was written. False if it is too large to read.
  bool is_old(const git::Repository& repository, const Path& file, Timestamp changed);
  // Forgets the files that were not asked about since the last call.
  void end_look();

 private:
  struct Reading {
    Timestamp changed;
    std::string hash;
    bool is_old = false;
    bool is_wanted = true;
  };

  std::map<std::string, Reading> readings_;
};

}  // namespace rollcall
