#include "core/base/time_input.h"

#include <cmath>
#include <ctime>

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>
#include <re2/re2.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kLongestSpelling = 64;
constexpr std::chrono::years kLongestDuration(1000);

struct TimeOfDay {
  int hour = 0;
  int minute = 0;
  int second = 0;
  Duration fraction{};
  std::optional<std::chrono::minutes> offset;
};

int number_or_zero(const std::string& digits) {
  return static_cast<int>(parse_count(digits).value_or(0));
}

std::optional<Duration> unit_length(const std::string& unit) {
  static const std::vector<std::pair<std::string, Duration>> units = {
      {" ms msec millisecond milliseconds ", Duration(1)},
      {" s sec secs second seconds ", std::chrono::seconds(1)},
      {" m min mins minute minutes ", std::chrono::minutes(1)},
      {" h hr hrs hour hours ", std::chrono::hours(1)},
      {" d day days ", std::chrono::days(1)},
      {" w week weeks ", std::chrono::weeks(1)},
  };
  for (const auto& [names, length] : units) {
    if (names.find(" " + unit + " ") != std::string::npos) return length;
  }
  return std::nullopt;
}

// "", "14:00", "2pm", "14:00:07.312+02:00". A space may stand for the offset's plus sign,
// because that is what an unescaped plus in a URL turns into.
std::optional<TimeOfDay> read_time_of_day(const std::string& text) {
  static const RE2 pattern(R"((?:(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)? ?([ap]m)?)?)"
                           R"((?: ?(z|utc|gmt)| ?([-+ ])(\d\d):?(\d\d)?)?)");
  std::string hour, minute, second, fraction, half, utc, sign, offset_hours, offset_minutes;
  if (!RE2::FullMatch(text, pattern, &hour, &minute, &second, &fraction, &half, &utc, &sign,
                      &offset_hours, &offset_minutes)) {
    return std::nullopt;
  }
  if (!hour.empty() && minute.empty() && half.empty()) return std::nullopt;
  fraction.resize(3, '0');
  TimeOfDay time{number_or_zero(hour), number_or_zero(minute), number_or_zero(second),
                 Duration(number_or_zero(fraction))};
  if (!half.empty()) {
    if (time.hour < 1 || time.hour > 12) return std::nullopt;
    time.hour = time.hour % 12 + (half == "pm" ? 12 : 0);
  }
  if (time.hour > 23 || time.minute > 59 || time.second > 60) return std::nullopt;
  if (number_or_zero(offset_hours) > 23 || number_or_zero(offset_minutes) > 59) return std::nullopt;
  if (!utc.empty() || !sign.empty()) {
    const int minutes = number_or_zero(offset_hours) * 60 + number_or_zero(offset_minutes);
    time.offset = std::chrono::minutes(sign == "-" ? -minutes : minutes);
  }
  return time;
}

// TZ may also hold a rule, such as MST7, which cctz takes for UTC. The C library has its offset.
cctz::time_zone local_zone() {
  const cctz::time_zone zone = cctz::local_time_zone();
  const time_t now = std::time(nullptr);
  tm civil{};
  if (zone != cctz::utc_time_zone() || !localtime_r(&now, &civil)) return zone;
  return cctz::fixed_time_zone(std::chrono::seconds(civil.tm_gmtoff));
}

Result<cctz::time_zone> load_zone(const std::string& name) {
  if (name.empty()) return local_zone();
  static const RE2 offset(R"(([+-])([01]\d|2[0-3]):(00|15|30|45))");
  if (std::string sign, hours, minutes; RE2::FullMatch(name, offset, &sign, &hours, &minutes)) {
    const std::chrono::minutes east(std::stoi(hours) * 60 + std::stoi(minutes));
    return cctz::fixed_time_zone(sign == "+" ? east : -east);
  }
  if (ascii_lower(name) == "utc") return cctz::utc_time_zone();
  // cctz would open any path that it is given, and remembers every name that it is asked for.
  static const RE2 iana_name("[A-Za-z][A-Za-z0-9_+/-]{0,63}");
  cctz::time_zone zone;
  std::string titled = ascii_lower(name);
  for (size_t i = 0; i < titled.size(); ++i) {
    if (i == 0 || titled[i - 1] == '/' || titled[i - 1] == '_')
      titled[i] = static_cast<char>(std::toupper(static_cast<unsigned char>(titled[i])));
  }
  if (RE2::FullMatch(name, iana_name) &&
      (cctz::load_time_zone(name, &zone) || cctz::load_time_zone(titled, &zone)))
    return zone;
  return invalid("'{}' is not a time zone; use an IANA name such as Europe/Berlin",
                 shorten(name, 64));
}

Result<Timestamp> on_day(cctz::civil_day day, const std::string& rest, const cctz::time_zone& zone,
                         std::string_view typed) {
  const auto time = read_time_of_day(rest);
  if (!time)
    return invalid("'{}' has no valid time of day; write it like 14:00 or 14:00:30", typed);
  const cctz::civil_second civil(day.year(), day.month(), day.day(), time->hour, time->minute,
                                 time->second);
  const auto found = (time->offset ? cctz::fixed_time_zone(*time->offset) : zone).lookup(civil);
  if (found.kind == cctz::time_zone::civil_lookup::UNIQUE) return found.pre + time->fraction;
  if (rest.empty()) return Timestamp(std::min(found.pre, found.trans));  // When that day began.
  const bool twice = found.kind == cctz::time_zone::civil_lookup::REPEATED;
  return invalid("'{}' {} in this time zone, as the clocks changed; add an offset such as +01:00",
                 typed, twice ? "is ambiguous: it came twice" : "did not occur");
}

Result<Timestamp> from_unix_seconds(const std::string& text) {
  const size_t digits = std::min(text.find('.'), text.size());
  if (digits == 4 || digits == 8) {
    return invalid("'{}' is ambiguous: a date or Unix seconds? Write a date like 2026-03-02", text);
  }
  if (digits > 11)
    return invalid("'{}' is too large for Unix seconds; is it in milliseconds?", text);
  return Timestamp(Duration(std::llround(std::stod(text) * 1000)));
}

// From 1, if the word is one of the names or their first three letters or more. Otherwise 0.
int place_among(std::string_view names, const std::string& word) {
  const std::vector<std::string> all = split(names, ' ');
  const auto found = std::ranges::find_if(
      all, [&](const std::string& name) { return word.size() >= 3 && name.starts_with(word); });
  return found == all.end() ? 0 : static_cast<int>(found - all.begin()) + 1;
}

// Writes a day that is named, or has its year last, with its year first. One with no year is the
// latest that has come. Any other text stays as it is.
std::string with_year_first(const std::string& text, cctz::civil_day today) {
  static const RE2 named(R"((last )?([a-z]+)(?:,? +(?:at )?(.*))?)");
  static const RE2 month_first(
      R"(([a-z]+)\.? +(\d\d?)(?:st|nd|rd|th)?(?:,? +(\d{4}))?(?:,? +(?:at )?(.+))?)");
  static const RE2 day_first(
      R"((\d\d?)(?:st|nd|rd|th|\.)?[- ]+([a-z]+)(?:,?[- ]+(\d{4}))?(?:,? +(?:at )?(.+))?)");
  static const RE2 year_last(R"((\d\d?)[-/.](\d\d?)[-/.](\d{4})(?:,? +(.+))?)");
  static const RE2 only_time(R"(\d\d?(:\d\d.*| ?[ap]m))");
  std::string last, word, year, rest;
  int day = 0;
  int month = 0;
  const auto written = [&](cctz::year_t in, int its_month, int its_day) {
    return std::string(trim(fmt::format("{:04}-{}-{} {}", in, its_month, its_day, rest)));
  };
  if (RE2::FullMatch(text, only_time)) return with_year_first("today " + text, today);
  if (RE2::FullMatch(text, named, &last, &word, &rest)) {
    const int weekday =
        place_among("monday tuesday wednesday thursday friday saturday sunday", word);
    const cctz::civil_day date =
        weekday > 0 ? cctz::prev_weekday(today + (last.empty() ? 1 : 0), cctz::weekday(weekday - 1))
                    : today - (word == "yesterday" ? 1 : 0);
    if (weekday > 0 || (last.empty() && (word == "today" || word == "yesterday")))
      return written(date.year(), date.month(), date.day());
  }
  if (RE2::FullMatch(text, year_last, &day, &month, &year, &rest)) {
    if (day != month && std::max(day, month) <= 12) return text;
    return written(number_or_zero(year), std::min(day, month), std::max(day, month));
  }
  if (RE2::FullMatch(text, month_first, &word, &day, &year, &rest) ||
      RE2::FullMatch(text, day_first, &day, &word, &year, &rest))
    month = place_among(
        "january february march april may june july august september october november december",
        word);
  if (month == 0) return text;
  const bool is_ahead = std::pair(month, day) > std::pair(today.month(), today.day());
  return written(year.empty() ? today.year() - (is_ahead ? 1 : 0) : number_or_zero(year), month,
                 day);
}

Result<Timestamp> parse_spelling(std::string_view typed, Timestamp now,
                                 const cctz::time_zone& zone) {
  static const RE2 unix_seconds(R"(\d+(\.\d+)?)");
  static const RE2 year_first(R"((\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:t| +)(.+))?)");
  static const RE2 year_last(R"(\d\d?[-/.]\d\d?[-/.]\d{2,4}\b.*)");
  static const RE2 age(R"(-?(.*?)(?: +ago)?)");

  const std::string text =
      with_year_first(ascii_lower(typed), cctz::civil_day(cctz::convert(now, zone)));
  std::string year, month, day, rest;
  if (text == "now") return now;
  if (RE2::FullMatch(text, unix_seconds)) return from_unix_seconds(text);
  if (RE2::FullMatch(text, year_first, &year, &month, &day, &rest)) {
    const cctz::civil_day date(number_or_zero(year), number_or_zero(month), number_or_zero(day));
    if (date.month() != number_or_zero(month) || date.day() != number_or_zero(day)) {
      return invalid("'{}' is not a date in the calendar", typed);
    }
    return on_day(date, rest, zone, typed);
  }
  if (RE2::FullMatch(text, year_last)) {
    return invalid("'{}' is ambiguous: day first or month first? Write it like 2026-03-02", typed);
  }
  if (RE2::FullMatch(text, age, &rest)) {
    if (const auto duration = parse_duration(rest)) return now - duration.value();
  }
  return invalid(
      "'{}' is not a time; try 2026-03-02T09:14:00Z, '2026-03-02 09:14', 'today 14:00' or 2h",
      typed);
}

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
  static const RE2 term(R"((\d{1,12}(?:\.\d{1,6})?) *([a-z]+) *)");
  const std::string lower = ascii_lower(trim(text));
  re2::StringPiece rest(lower);
  double total_ms = 0;
  double count = 0;
  std::string unit;
  bool valid = !lower.empty() && lower.size() <= kLongestSpelling;
  while (valid && !rest.empty()) {
    valid = RE2::Consume(&rest, term, &count, &unit) && unit_length(unit);
    if (valid) total_ms += count * static_cast<double>(unit_length(unit)->count());
  }
  if (!valid || total_ms > static_cast<double>(Duration(kLongestDuration).count())) {
    return invalid("'{}' is not a duration; give a number and a unit, like 90s, 1h30m or 7d",
                   shorten(text, kLongestSpelling));
  }
  return Duration(std::llround(total_ms));
}

Result<Timestamp> parse_time(std::string_view text, Timestamp now, const std::string& zone) {
  const Timestamp time =
      TRY(parse_spelling(shorten(trim(text), kLongestSpelling), now, TRY(load_zone(zone))));
  // No event lies outside these years, and format_time has four digits for them.
  constexpr Timestamp kLatest = std::chrono::sys_days(std::chrono::year(9999) / 12 / 31);
  return std::clamp(time, Timestamp(), kLatest);
}

Status check_zone(const std::string& zone) {
  TRY(load_zone(zone));
  return ok();
}

Result<DayOf> days_in(const std::string& zone) {
  const cctz::time_zone there = TRY(load_zone(zone));
  return DayOf([there](Timestamp time) {
    const cctz::civil_second civil = cctz::convert(time, there);
    return fmt::format("{:04}-{:02}-{:02}", civil.year(), civil.month(), civil.day());
  });
}

std::string format_local(Timestamp time, const std::string& format) {
  static const cctz::time_zone zone = local_zone();
  return cctz::format(format, time, zone);
}

}  // namespace rollcall
