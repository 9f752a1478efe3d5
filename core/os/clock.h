#pragma once

#include <ctime>

#include "core/base/time.h"

namespace rollcall {

inline Timestamp time_of(const timespec& time) {
  return Timestamp(std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1'000'000));
}

// The system's clocks. Tests override them.
class Clock {
 public:
  virtual ~Clock() = default;

  // For stamping events. It can step either way.
  virtual Timestamp wall() const {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
  }
  // For timeouts. Unlike std::chrono::steady_clock it runs on while the machine sleeps, which is
  // how a sleep is noticed.
  virtual Monotonic steady() const {
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return Monotonic(std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec / 1'000'000));
  }
};

}  // namespace rollcall
