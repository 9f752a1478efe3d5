// Commits what an observer has found and could not find again. What the log refuses, as when the
// disk is full, is tried again at each tick. What cannot wait is counted in a log_gap.
#pragma once

#include "net/engine/write_path.h"

namespace rollcall {

class FindingQueue {
 public:
  static constexpr size_t kMostWaiting = 10'000;

  explicit FindingQueue(WritePath& writes) : writes_(writes) {}

  void add(std::vector<Draft> drafts);
  void tick();

 private:
  void keep(std::vector<Draft> drafts);

  WritePath& writes_;
  std::vector<Draft> waiting_;
  uint64_t lost_ = 0;
};

}  // namespace rollcall
