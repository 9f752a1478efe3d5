// Finds out whether a person was looking when an agent failed, finished or came back cut off, and
// if not, when they have. It logs instance_unseen and instance_seen, which make up the queue.
#pragma once

#include "core/home/home.h"
#include "net/engine/write_path.h"

namespace rollcall {

class UnseenObserver {
 public:
  // Make it before the spool is read. In a home that has never had one, all that is in the log by
  // then needs nobody.
  UnseenObserver(const Home& home, WritePath& writes, const Dependencies& dependencies);

  void tick();

 private:
  // An instance whose terminal is to be looked at.
  struct Subject {
    InstanceId id;
    Seq need_seq;
    Terminal terminal;
    int64_t tmux_pid = 0;
    Timestamp input_counts_after;
    bool is_looked_at = false;
  };

  static std::vector<Subject> look_at(std::vector<Subject> subjects, Timestamp now);
  void record(const std::vector<Subject>& subjects, Seq last);
  void save_judged();

  const Path file_;
  WritePath& writes_;
  const Clock& clock_;
  Seq judged_;        // Each need up to here has been logged as unseen, or was watched.
  Seq at_last_tick_;  // A turn that goes on at once, as a script's does, is not worth an event.
  Monotonic next_look_;
  bool is_looking_ = false;
  Worker worker_;
};

}  // namespace rollcall
