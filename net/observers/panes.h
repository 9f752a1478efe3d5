#pragma once

#include <map>

#include "net/engine/write_path.h"

namespace rollcall {

// Keeps the log up to date with where in tmux each conversation is. A server that has died cannot
// be asked, so each is asked when a conversation comes to it, and every few seconds from then on.
class PaneObserver {
 public:
  PaneObserver(WritePath& writes, const Dependencies& dependencies)
      : writes_(writes),
        clock_(dependencies.clock),
        worker_("panes", Worker::Priority::kLow, dependencies.post) {}

  void tick();

 private:
  struct Server {
    int64_t fronts = 0;  // The sum of its conversations' pids, which changes when they do.
    int new_looks = 0;   // How many more looks may find a conversation still settling in.
    Monotonic next_look;
  };

  void look(const std::string& socket, bool is_new);

  WritePath& writes_;
  const Clock& clock_;
  std::map<std::string, Server> servers_;  // By socket.
  int looking_ = 0;
  Worker worker_;
};

}  // namespace rollcall
