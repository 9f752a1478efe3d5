// Times and durations as rollcall writes them. time_input.h reads them as people type them.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace rollcall {

using Duration = std::chrono::milliseconds;
using Timestamp = std::chrono::sys_time<Duration>;
using Monotonic = std::chrono::time_point<std::chrono::steady_clock, Duration>;

// The length of "2026-03-02T09:14:07.312Z". Such texts sort as their times do.
inline constexpr size_t kTimeLength = 24;

void append_time(std::string& out, Timestamp time);
std::string format_time(Timestamp time);
// Reads exactly what format_time writes.
std::optional<Timestamp> read_time(std::string_view text);

// Rounded down to what a person wants to read: "45s", "12m", "3h 5m", "9d".
std::string format_age(Duration age);

}  // namespace rollcall
