// Finds which of a transcript's entries the log already has, from hooks or from an earlier import.
//
// Each recorded event takes the nearest entry in time that is like it. Likeness goes only by what
// erasing keeps, so an erased event still stands for its entry.
#pragma once

#include <set>

#include "core/events/event.h"
#include "core/harness/transcript.h"

namespace rollcall {

class Matcher {
 public:
  // Each transcript's entries, in order. They must outlast this.
  void add(std::span<const Transcript::Entry> entries);
  // An instance's events, in the log's order. True if it has found its entry.
  bool claim(const Event& recorded);
  bool is_recorded(const Transcript::Entry& entry) const { return taken_.contains(&entry); }
  // For the end of a call that was recorded with neither command nor files: that event.
  std::optional<Seq> recorded_bare(const Transcript::Entry& entry) const;

 private:
  using Entry = Transcript::Entry;
  using ByTime = std::multimap<Timestamp, const Entry*>;

  const Entry* take_nearest(const std::string& likeness, Timestamp time, Duration reach);

  std::map<std::string, ByTime> open_;
  std::map<const Entry*, const Entry*> end_of_turn_;
  std::set<const Entry*> taken_;
  std::map<const Entry*, Seq> bare_;
  std::set<Seq> amended_;
  const Entry* last_taken_ = nullptr;
};

}  // namespace rollcall
