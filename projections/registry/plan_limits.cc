#include "projections/registry/plan_limits.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/harness/harness.h"

namespace rollcall {
namespace {

constexpr int64_t kMinutesInADay = int64_t{24} * 60;
constexpr int64_t kLongestWindowMinutes = 366 * kMinutesInADay;
constexpr int64_t kLatestResetSeconds = 100'000'000'000;
constexpr size_t kMostWindows = 8;
// A server that counts the seconds until a reset may give it a little differently each time.
constexpr std::chrono::minutes kSameReset(2);

std::string account_of(const HarnessFacts& facts) {
  const Harness* harness = find_harness(facts.name);
  if (!harness || !harness->transcripts.account_of) return {};
  return harness->transcripts.account_of(facts.transcript_path);
}

bool is_sound(const events::LimitWindow& window) {
  return window.window_minutes > 0 && window.window_minutes <= kLongestWindowMinutes &&
         window.used_percent >= 0 && window.resets_at > 0 && window.resets_at < kLatestResetSeconds;
}

PlanLimit limit_of(const HarnessFacts& teller, const events::LimitWindow& window, Timestamp time) {
  return {teller.name,
          account_of(teller),
          window.window_minutes,
          window.used_percent,
          Timestamp(std::chrono::seconds(window.resets_at)),
          time};
}

auto key_of(const PlanLimit& limit) {
  return std::tie(limit.harness, limit.account, limit.window_minutes);
}

bool has_same_reset(const PlanLimit& a, const PlanLimit& b) {
  return std::chrono::abs(a.resets_at - b.resets_at) <= kSameReset;
}

bool is_news(const PlanLimit& told, const PlanLimit& known) {
  if (has_same_reset(told, known)) return told.used_percent > known.used_percent;
  // A reset that is further off than a whole window is a mistake, and must not hold up all others.
  const bool is_mistaken =
      known.resets_at > told.seen_at + std::chrono::minutes(known.window_minutes + kMinutesInADay);
  return told.resets_at > known.resets_at || is_mistaken;
}

std::string window_in_words(int64_t minutes) {
  if (minutes == 7 * kMinutesInADay) return "the week";
  const auto whole = static_cast<uint64_t>(minutes);
  if (minutes % kMinutesInADay == 0) return counted(whole / kMinutesInADay, "day");
  return minutes % 60 == 0 ? counted(whole / 60, "hour") : counted(whole, "minute");
}

}  // namespace

std::string limit_in_words(const PlanLimit& limit, Timestamp now) {
  const Duration left = limit.resets_at - now;
  const char* format = "%b %d";
  if (left < std::chrono::days(6)) format = "%a %H:%M";
  if (left < std::chrono::hours(12)) format = "%H:%M";
  return fmt::format("{:.0f}% of {}, resets {}", std::floor(limit.used_percent),
                     window_in_words(limit.window_minutes), format_local(limit.resets_at, format));
}

void PlanLimits::apply(const Instance& teller, const events::Limits& told, Timestamp time) {
  std::erase_if(entries, [&](const Entry& entry) { return entry.resets_at < time; });
  for (const events::LimitWindow& window : told.windows) {
    if (!is_sound(window)) continue;
    Entry next{limit_of(teller.profile->harness, window, time)};
    next.host = teller.profile->host;
    auto place = std::ranges::lower_bound(entries, key_of(next), {}, key_of);
    if (place == entries.end() || key_of(*place) != key_of(next))
      place = entries.insert(place, next);
    if (has_same_reset(next, *place) && place->near_at) {
      next.near_at = place->near_at;
      next.near_seen_by = place->near_seen_by;
    } else if (next.used_percent >= PlanLimit::kNearPercent) {
      next.near_at = time;
      next.near_seen_by = teller.id;
    }
    *place = std::move(next);
  }
}

events::Limits PlanLimits::news_in(const HarnessFacts& teller, events::Limits told,
                                   Timestamp now) const {
  if (told.windows.size() > kMostWindows) told.windows.resize(kMostWindows);
  std::erase_if(told.windows, [&](const events::LimitWindow& window) {
    if (!is_sound(window)) return true;
    const PlanLimit limit = limit_of(teller, window, now);
    const auto known = std::ranges::find(entries, key_of(limit), key_of);
    return limit.resets_at <= now || (known != entries.end() && !is_news(limit, *known));
  });
  return told;
}

std::vector<PlanLimit> PlanLimits::current(Timestamp now, const HarnessFacts* of) const {
  std::vector<PlanLimit> found;
  for (const PlanLimit& limit : entries) {
    const bool is_wanted = !of || (limit.harness == of->name && limit.account == account_of(*of));
    if (is_wanted && limit.resets_at > now) found.push_back(limit);
  }
  return found;
}

}  // namespace rollcall
