#pragma once

#include <atomic>

#include "core/os/clock.h"

namespace rollcall {

// Stands still until it is moved. Any thread may read it.
class FakeClock : public Clock {
 public:
  // 2026-03-02T09:00:00.000Z
  static constexpr Timestamp kStart{std::chrono::seconds(1'772'442'000)};

  Timestamp wall() const override { return kStart + passed_.load() + stepped_.load(); }
  Monotonic steady() const override { return Monotonic(std::chrono::hours(1) + passed_.load()); }
  std::string boot() const override { return std::to_string(boots_); }

  // What was read from `steady` before means nothing from now on.
  void reboot() { ++boots_; }
  void advance(Duration time) { passed_ = passed_.load() + time; }
  // Moves the wall clock alone, either way, as a person or a time server might.
  void step_wall(Duration time) { stepped_ = stepped_.load() + time; }

 private:
  std::atomic<Duration> passed_{};
  std::atomic<Duration> stepped_{};
  std::atomic<int> boots_ = 0;
};

}  // namespace rollcall
