#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "core/base/error.h"

namespace rollcall {

using Task = std::function<void()>;
// Runs a task on the one thread that owns the daemon's state. May be called from any thread.
using Post = std::function<void(Task)>;

// A thread that takes slow work off the state's thread, one job at a time and in order.
class Worker {
 public:
  enum class Priority { kNormal, kLow };

  Worker(const char* name, Priority priority, Post post);
  // Finishes the job in hand, and drops the rest.
  ~Worker();

  // Runs `job` here, then `then` with its Result on the state's thread.
  template <class Job, class Then>
  void run(Job job, Then then) {
    submit([this, job = std::move(job), then = std::move(then)]() mutable {
      auto result = std::make_shared<decltype(job())>(guarded(job));
      post_([then = std::move(then), result]() mutable { then(std::move(*result)); });
    });
  }

  // The same for a read that a caller waits for. It is refused if too many are waiting already, and
  // given up once the caller has `left`.
  template <class Job, class Then>
  void answer(std::stop_token left, Job job, Then then) {
    using Outcome = decltype(job());
    if (const Status room = has_room(); !room) return then(Outcome(room.error()));
    run(
        [left = std::move(left), job = std::move(job)]() mutable -> Outcome {
          caller_left_ = left;
          TRY(is_still_wanted());
          return job();
        },
        std::move(then));
  }

  // For a long job to ask now and then.
  static Status is_still_wanted();

  void submit(Task task);

 private:
  template <class Job>
  static auto guarded(Job& job) -> decltype(job()) {
    try {
      return job();
    } catch (const std::exception& error) {
      return fail(Code::kInternal, "Internal error: {}", error.what());
    }
  }

  Status has_room();
  void serve(const std::stop_token& stop);

  static inline thread_local std::stop_token caller_left_;
  const Post post_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<Task> tasks_;
  std::jthread thread_;
};

struct Workers {
  Post post;
  Worker briefs{"briefs", Worker::Priority::kNormal, post};  // What an agent waits for.
  Worker batches{"batches", Worker::Priority::kNormal, post};
  Worker reader{"reader", Worker::Priority::kLow, post};  // Short reads: a page of events, a proof.
  Worker chores{"chores", Worker::Priority::kLow,
                post};  // Long ones: a fold of the past, a snapshot.
  Worker backups{"backups", Worker::Priority::kLow, post};
};

}  // namespace rollcall
