#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace rollcall {

// A line on stderr that shows how far a long job is. It appears only on a terminal, and only once
// the job has taken a noticeable time; it is wiped at the end.
class Progress {
 public:
  // A total of 0 means that it is not known.
  Progress(std::string label, uint64_t total);
  Progress(const Progress&) = delete;
  ~Progress();

  void reach(uint64_t done);

 private:
  const std::string label_;
  const uint64_t total_;
  const bool on_terminal_;
  std::chrono::steady_clock::time_point next_;
  bool shown_ = false;
};

}  // namespace rollcall
