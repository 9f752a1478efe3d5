#include "net/engine/clock_watch.h"

namespace rollcall {
namespace {

// Some virtual machines correct their clocks by seconds all day long.
constexpr Duration kSmallestStep = std::chrono::minutes(1);
constexpr Duration kStepIsBelievedAfter = std::chrono::hours(1);

struct ClockFile {
  std::string boot;
  ClockWatch::Seen seen;
};
BOOST_DESCRIBE_STRUCT(ClockFile, (), (boot, seen))

int64_t offset_between(Timestamp wall, Monotonic steady) {
  return (wall.time_since_epoch() - steady.time_since_epoch()).count();
}

}  // namespace

ClockWatch::ClockWatch(const Clock& clock, Path file, std::optional<Timestamp> last_date)
    : clock_(clock), file_(std::move(file)) {
  const auto stored = decode<ClockFile>(read_trimmed(file_));
  if (stored.boot.empty() || stored.boot != clock.boot()) {
    // The machine may have been off for that long, or its clock may be wrong.
    const Timestamp wall = clock.wall();
    begin_anew(last_date && wall - *last_date > std::chrono::days(1) ? *last_date : wall);
    return;
  }
  seen_ = stored.seen;
  tick();
}

ClockWatch::Seen ClockWatch::seen_at(Timestamp wall, Monotonic steady) const {
  Seen seen = seen_;
  const int64_t offset_ms = offset_between(wall, steady);
  const int64_t now_ms = steady.time_since_epoch().count();
  if (std::chrono::abs(Duration(offset_ms - seen.offset_ms)) >= kSmallestStep) {
    seen.offset_ms = offset_ms;
    seen.lowest_offset_ms = std::min(seen.lowest_offset_ms, offset_ms);
    seen.since_ms = now_ms;
  }
  if (Duration(now_ms - seen.since_ms) >= kStepIsBelievedAfter)
    seen.lasting_offset_ms = seen.lowest_offset_ms = seen.offset_ms;
  return seen;
}

ClockWatch::Reading ClockWatch::read() const {
  const Timestamp wall = clock_.wall();
  const Monotonic steady = clock_.steady();
  const Seen seen = seen_at(wall, steady);
  return {.wall = wall,
          .expected = wall - Duration(seen.offset_ms - seen.lasting_offset_ms),
          .earliest = wall - Duration(seen.offset_ms - seen.lowest_offset_ms),
          .steady_for = steady - std::max(started_, Monotonic(Duration(seen.since_ms)))};
}

void ClockWatch::tick() {
  const Seen seen = seen_at(clock_.wall(), clock_.steady());
  if (seen == seen_) return;
  seen_ = seen;
  save();
}

void ClockWatch::accept() { begin_anew(clock_.wall()); }

void ClockWatch::begin_anew(Timestamp earliest) {
  const Monotonic steady = clock_.steady();
  const int64_t offset_ms = offset_between(clock_.wall(), steady);
  seen_ = {offset_ms, offset_between(earliest, steady), offset_ms,
           steady.time_since_epoch().count()};
  save();
}

// Without the file, the next start knows as little as one after a reboot. Words still wait for a
// steady clock, so that is no reason to stop.
void ClockWatch::save() const {
  std::ignore = write_file(file_, encode(ClockFile{clock_.boot(), seen_}) + '\n');
}

}  // namespace rollcall
