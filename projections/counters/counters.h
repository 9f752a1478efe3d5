// Totals over the whole log. Being a fold, they survive restarts and always equal a count of it.
#pragma once

#include <map>
#include <string>

#include "core/base/meters.h"
#include "core/events/event.h"

namespace rollcall {

struct Counters {
  Counters();

  void apply(const Event& event);

  Counter events;
  Counter closes;
  Counter lapses;  // Instances found stale.
  Counter turns;
  Counter tools;
  Counter wakes;
  Counter recoveries;
  uint64_t resumes = 0;
  Histogram turn_seconds;
  Histogram tool_seconds;
  std::map<std::string, Timestamp, std::less<>> open_turns;  // When each began, by instance.
};
BOOST_DESCRIBE_STRUCT(Counters, (),
                      (events, closes, lapses, turns, tools, wakes, recoveries, resumes,
                       turn_seconds, tool_seconds, open_turns))

}  // namespace rollcall
