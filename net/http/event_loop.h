#pragma once

#include <memory>

#include "core/base/time.h"
#include "net/engine/worker.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace rollcall {

// The one thread that owns the daemon's state.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  Post poster();
  void every(Duration interval, Task task);
  // On SIGINT or SIGTERM, the first time.
  void on_stop_signal(Task task);

  // Returns after stop.
  void run();
  void stop();

  boost::asio::io_context& io();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rollcall
