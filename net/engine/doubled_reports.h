// Where an administrator's hooks run beside a user's own, each thing is reported twice. This pairs
// a managed report with at most one unmarked report, so that a prompt which is typed twice is still
// two. For the state's thread.
#pragma once

#include <deque>

#include "projections/registry/writes/report.h"

namespace rollcall {

class DoubledReports {
 public:
  // Whether it repeats one that has come already. A retry gets the answer that its first try got.
  bool is_second(const Report& report, Timestamp now);

 private:
  struct Heard {
    size_t content = 0;
    size_t request = 0;
    Timestamp occurred;
    Timestamp arrived;
    bool managed = false;
    bool is_paired = false;
    bool is_second = false;
  };

  void forget_before(Timestamp time);

  std::deque<Heard> heard_;
  size_t managed_count_ = 0;
};

}  // namespace rollcall
