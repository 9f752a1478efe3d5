#pragma once

#include <map>
#include <string>

#include "core/os/files.h"

namespace rollcall {

// A new, empty folder that goes when this does.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const Path& path() const { return path_; }
  // Every file below it with its bytes, to show that nothing was touched.
  std::map<Path, std::string> contents() const;

 private:
  Path path_;
};

}  // namespace rollcall
