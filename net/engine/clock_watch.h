// Notices steps of the wall clock, by holding it against the boot-time clock, which nobody sets.
// What it has seen is kept in a file, so a step between two starts is noticed too, unless the
// machine has restarted.
#pragma once

#include "core/json/codec.h"
#include "core/os/clock.h"
#include "core/os/files.h"

namespace rollcall {

class ClockWatch {
 public:
  struct Reading {
    Timestamp wall;
    // What the wall clock would read without the steps that have not lasted an hour yet.
    Timestamp expected;
    // The earliest that it may be, if any of those steps, or one at a reboot, was wrong.
    Timestamp earliest;
    Duration steady_for;  // Since the last step, or since this was made.
  };

  // An offset is the wall clock's reading minus the boot-time clock's.
  struct Seen {
    int64_t lasting_offset_ms = 0;  // The last that lasted an hour.
    int64_t lowest_offset_ms = 0;   // Since that one.
    int64_t offset_ms = 0;
    int64_t since_ms = 0;  // When the offset became that, by the boot-time clock.

    friend bool operator==(const Seen&, const Seen&) = default;
  };

  // `last_date` is that of the log's last event, if it has one.
  ClockWatch(const Clock& clock, Path file, std::optional<Timestamp> last_date);

  // It shows a step at once, also one that no tick has met.
  Reading read() const;
  void tick();
  // Takes the wall clock for right as it now is.
  void accept();

 private:
  void begin_anew(Timestamp earliest);
  Seen seen_at(Timestamp wall, Monotonic steady) const;
  void save() const;

  const Clock& clock_;
  const Path file_;
  const Monotonic started_ = clock_.steady();
  Seen seen_;
};
BOOST_DESCRIBE_STRUCT(ClockWatch::Seen, (),
                      (lasting_offset_ms, lowest_offset_ms, offset_ms, since_ms))

}  // namespace rollcall
