#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "net/fleet/jetstream.h"

namespace rollcall {

inline constexpr Duration kRetryPause(500);

// A thread's own connection to NATS, made when it is first needed.
class Link {
 public:
  explicit Link(const FleetConfig& config) : config_(config) {}

  Result<JetStream*> get() {
    if (!nats_) nats_ = TRY(JetStream::connect(config_));
    if (nats_->is_connected()) return nats_.get();
    // Starting afresh gives the reason, and also gets past a connection that the server has closed
    // for good.
    nats_.reset();
    return fail(Code::kUnavailable, "The connection to NATS was lost");
  }

 private:
  const FleetConfig& config_;
  std::unique_ptr<JetStream> nats_;
};

inline void sleep_unless_stopped(const std::stop_token& stop, Duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

}  // namespace rollcall
