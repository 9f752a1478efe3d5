#include "core/base/time.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include <fmt/core.h>

namespace rollcall {
namespace {

constexpr std::string_view kTimePattern = "0000-00-00T00:00:00.000Z";

}  // namespace

// Digit by digit, since every event is written and read through these two.
void append_time(std::string& out, Timestamp time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  std::array<char, kTimeLength> text{};
  std::ranges::copy(kTimePattern, text.begin());
  const auto write = [&](size_t first, size_t digits, int64_t value) {
    for (; digits > 0; value /= 10) text[first + --digits] = static_cast<char>('0' + value % 10);
  };
  write(0, 4, static_cast<int>(date.year()));
  write(5, 2, static_cast<unsigned>(date.month()));
  write(8, 2, static_cast<unsigned>(date.day()));
  write(11, 2, clock.hours().count());
  write(14, 2, clock.minutes().count());
  write(17, 2, clock.seconds().count());
  write(20, 3, clock.subseconds().count());
  out.append(text.data(), text.size());
}

std::optional<Timestamp> read_time(std::string_view text) {
  const auto fits = [](char c, char model) {
    return model == '0' ? c >= '0' && c <= '9' : c == model;
  };
  if (!std::ranges::equal(text, kTimePattern, fits)) return std::nullopt;
  const auto read = [&](size_t first, size_t digits) {
    int value = 0;
    for (size_t i = first; i < first + digits; ++i) value = value * 10 + (text[i] - '0');
    return value;
  };
  const auto date = std::chrono::year(read(0, 4)) / read(5, 2) / read(8, 2);
  if (!date.ok() || read(11, 2) > 23 || read(14, 2) > 59 || read(17, 2) > 59) return std::nullopt;
  return std::chrono::sys_days(date) + std::chrono::hours(read(11, 2)) +
         std::chrono::minutes(read(14, 2)) + std::chrono::seconds(read(17, 2)) +
         Duration(read(20, 3));
}

std::string format_time(Timestamp time) {
  std::string text;
  append_time(text, time);
  return text;
}

std::string format_age(Duration age) {
  const int64_t seconds = std::max<int64_t>(age.count() / 1000, 0);
  const int64_t minutes = seconds / 60;
  const int64_t hours = minutes / 60;
  if (minutes == 0) return fmt::format("{}s", seconds);
  if (hours == 0) return fmt::format("{}m", minutes);
  if (hours >= 48) return fmt::format("{}d", hours / 24);
  return minutes % 60 == 0 ? fmt::format("{}h", hours)
                           : fmt::format("{}h {}m", hours, minutes % 60);
}

}  // namespace rollcall
