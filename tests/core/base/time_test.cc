#include <gtest/gtest.h>

#include "core/base/time_input.h"
#include "tests/support/results.h"

namespace rollcall {
namespace {

// What the text means on a Sunday evening in UTC, hours after Europe's clocks went forward.
std::string meaning_of(std::string_view text, const std::string& zone = "UTC") {
  const auto time = parse_time(text, read_time("2026-03-29T22:30:00.000Z").value(), zone);
  return time ? format_time(time.value()) : time.error().message;
}

TEST(Time, IsWrittenInUtcWithMilliseconds) {
  const Timestamp time(Duration(1'772'442'847'012));
  EXPECT_EQ(format_time(time), "2026-03-02T09:14:07.012Z");
  EXPECT_EQ(read_time("2026-03-02T09:14:07.012Z"), time);
  EXPECT_FALSE(read_time("2026-03-02T09:14:07Z"));
}

TEST(Time, IsReadInEverySpelling) {
  const std::pair<const char*, const char*> spellings[] = {
      {"2026-03-02T09:14:07.312Z", "2026-03-02T09:14:07.312Z"},
      {"2026-03-02T09:14:07.312999Z", "2026-03-02T09:14:07.312Z"},
      {"2026-03-02T09:14:07+05:30", "2026-03-02T03:44:07.000Z"},
      {"2026-03-02T23:14:07.5-0800", "2026-03-03T07:14:07.500Z"},
      {"2026-03-02T09:14:07 02:00", "2026-03-02T07:14:07.000Z"},  // A plus, lost in a URL.
      {"2026-03-02 09:14:07Z", "2026-03-02T09:14:07.000Z"},
      {"2026-03-02T09:14Z", "2026-03-02T09:14:00.000Z"},
      {"2026-03-02 09:14", "2026-03-02T09:14:00.000Z"},
      {"2024-02-29", "2024-02-29T00:00:00.000Z"},
      {"1772442847", "2026-03-02T09:14:07.000Z"},
      {" Now ", "2026-03-29T22:30:00.000Z"},
      {"today", "2026-03-29T00:00:00.000Z"},
      {"today 14:00", "2026-03-29T14:00:00.000Z"},
      {"yesterday", "2026-03-28T00:00:00.000Z"},
      {"yesterday 14:00", "2026-03-28T14:00:00.000Z"},
      {"yesterday 5PM", "2026-03-28T17:00:00.000Z"},
      {"9am", "2026-03-29T09:00:00.000Z"},
      {"Sunday", "2026-03-29T00:00:00.000Z"},
      {"last sun", "2026-03-22T00:00:00.000Z"},
      {"monday at 9:30", "2026-03-23T09:30:00.000Z"},
      {"Dec 26", "2025-12-26T00:00:00.000Z"},
      {"March 2nd, 2024 14:00", "2024-03-02T14:00:00.000Z"},
      {"2 mar", "2026-03-02T00:00:00.000Z"},
      {"12/26/2025", "2025-12-26T00:00:00.000Z"},
      {"26.12.2025 14:00", "2025-12-26T14:00:00.000Z"},
      {"2 days ago", "2026-03-27T22:30:00.000Z"},
      {"90s", "2026-03-29T22:28:30.000Z"},
      {"2h", "2026-03-29T20:30:00.000Z"},
      {"1h30m", "2026-03-29T21:00:00.000Z"},
      {"7d", "2026-03-22T22:30:00.000Z"}};
  for (const auto& [typed, meant] : spellings) EXPECT_EQ(meaning_of(typed), meant) << typed;
}

TEST(Time, TakesTheGivenZoneUnlessItNamesOne) {
  EXPECT_EQ(meaning_of("2026-01-10 12:00", "Europe/Berlin"), "2026-01-10T11:00:00.000Z");
  EXPECT_EQ(meaning_of("2026-07-10 12:00", "Europe/Berlin"), "2026-07-10T10:00:00.000Z");
  EXPECT_EQ(meaning_of("2026-07-10 12:00Z", "Europe/Berlin"), "2026-07-10T12:00:00.000Z");
  EXPECT_EQ(meaning_of("2026-01-10 12:00", "america/new_york"), "2026-01-10T17:00:00.000Z");
  // It is Monday there already, and Sunday had 23 hours.
  EXPECT_EQ(meaning_of("today", "Europe/Berlin"), "2026-03-29T22:00:00.000Z");
  EXPECT_EQ(meaning_of("yesterday", "Europe/Berlin"), "2026-03-28T23:00:00.000Z");
  // That day had no midnight.
  EXPECT_EQ(meaning_of("2018-11-04", "America/Sao_Paulo"), "2018-11-04T03:00:00.000Z");
}

TEST(Time, IsRefusedWithAReason) {
  const std::tuple<const char*, const char*, const char*> refusals[] = {
      {"03/04/2026", "UTC", "ambiguous"},
      {"20260302", "UTC", "ambiguous"},
      {"2026-10-25 02:30", "Europe/Berlin", "came twice"},
      {"2026-03-29 02:30", "Europe/Berlin", "did not occur"},
      {"2026-02-29", "UTC", "not a date"},
      {"feb 30", "UTC", "not a date"},
      {"today 5", "UTC", "time of day"},
      {"2026-03-02 24:00", "UTC", "time of day"},
      {"1772442847000", "UTC", "milliseconds"},
      {"soon", "UTC", "not a time"},
      {"", "UTC", "not a time"},
      {"now", "Mars/Olympus", "not a time zone"}};
  for (const auto& [typed, zone, reason] : refusals) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, reason, meaning_of(typed, zone));
  }
}

TEST(Durations, NeedANumberAndAUnit) {
  EXPECT_EQ(must(parse_duration("250ms")).count(), 250);
  EXPECT_EQ(must(parse_duration("1h30m")), std::chrono::minutes(90));
  EXPECT_EQ(must(parse_duration("1.5 hours")), std::chrono::minutes(90));
  EXPECT_EQ(must(parse_duration("30d")), std::chrono::days(30));
  for (const char* text : {"", "120", "s", "-5s", "1h30", "3 months", "999999999999w"}) {
    EXPECT_EQ(code_of(parse_duration(text)), "invalid_argument") << text;
  }
}

TEST(Durations, AreRoundedDownForPeople) {
  EXPECT_EQ(format_age(Duration(59'999)), "59s");
  EXPECT_EQ(format_age(std::chrono::seconds(779)), "12m");
  EXPECT_EQ(format_age(std::chrono::minutes(185)), "3h 5m");
  EXPECT_EQ(format_age(std::chrono::hours(9 * 24 + 23)), "9d");
}

}  // namespace
}  // namespace rollcall
