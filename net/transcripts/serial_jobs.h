// Runs jobs one at a time, each from its look at the log until what it found is in there.
// Otherwise two could both find the same thing missing.
#pragma once

#include "net/engine/worker.h"

namespace rollcall {

class SerialJobs {
 public:
  // On the state's thread. The job must call `end`.
  void take(Task job) {
    jobs_.push_back(std::move(job));
    if (jobs_.size() == 1) Task(jobs_.front())();
  }
  void end() {
    jobs_.pop_front();
    if (!jobs_.empty()) Task(jobs_.front())();
  }
  size_t size() const { return jobs_.size(); }

  SerialJobs(const char* name, Post post) : worker(name, Worker::Priority::kLow, std::move(post)) {}

 private:
  std::deque<Task> jobs_;

 public:
  Worker worker;  // For their slow parts.
};

}  // namespace rollcall
