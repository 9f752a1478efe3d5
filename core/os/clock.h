#pragma once

#include <ctime>
#include <string>

#include "core/base/time.h"

namespace rollcall {

inline Timestamp time_of(const timespec& time) {
  return Timestamp(std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1'000'000));
}

// It is new each time that the machine starts. Empty if it cannot be read.
const std::string& boot_id();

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
  // Readings of `steady` can be compared for as long as this is the same.
  virtual std::string boot() const { return boot_id(); }
};

}  // namespace rollcall
