#pragma once

#include "core/time.h"

namespace rollcall {

// The system's clocks. Tests override them.
class Clock {
 public:
  virtual ~Clock() = default;

  // For stamping events. It can step either way.
  virtual Timestamp wall() const {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
  }
  // For timeouts.
  virtual Monotonic steady() const {
    return std::chrono::floor<Duration>(std::chrono::steady_clock::now());
  }
};

}  // namespace rollcall
