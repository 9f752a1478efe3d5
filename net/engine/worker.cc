#include "net/engine/worker.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace rollcall {

Worker::Worker(const char* name, Priority priority, Post post)
    : post_(std::move(post)), thread_([this, name, priority](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), name);
        if (priority == Priority::kLow) setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), 10);
        serve(stop);
      }) {}

Worker::~Worker() = default;

Status Worker::is_still_wanted() {
  return caller_left_.stop_requested() ? fail(Code::kUnavailable, "The caller has left") : ok();
}

Status Worker::has_room() {
  constexpr size_t kMostWaiting = 1000;
  const std::scoped_lock lock(mutex_);
  if (tasks_.size() < kMostWaiting) return ok();
  return fail(Code::kOverloaded, "{} queries are waiting already; try again shortly", kMostWaiting);
}

void Worker::submit(Task task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  wake_.notify_one();
}

void Worker::serve(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, stop, [this] { return !tasks_.empty(); });
    if (stop.stop_requested()) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    caller_left_ = {};
  }
}

}  // namespace rollcall
