// The calls of one conversation that the log has, so that what its transcript says of them can be
// added once: who allowed each, and how it ended. Live and imported alike.
#pragma once

#include <map>

#include "core/base/text_map.h"
#include "projections/registry/work_state.h"

namespace rollcall {

class RecordedCalls {
 public:
  struct Call {
    InstanceId instance_id;
    Seq seq;  // Of its start.
    std::string tool;
    std::string call_id;
    bool is_decided = false;
    bool has_ended = false;
    bool has_outcome = false;
    bool is_cut_off = false;  // Its process ended first, and the brief says so.
    bool is_claimed = false;  // By a call of the transcript's, if hooks gave it no id.
  };

  // Each instance's events, in order.
  void note(const Event& event);

  // The one that a transcript tells of at that time, or null. `told` has passed the privacy gate.
  Call* find(const events::Work& told, Timestamp time);
  bool has_id(std::string_view call_id) const { return by_id_.contains(call_id); }

  // Once there are twice as many, forgets all but the latest.
  void keep_latest(size_t count);

 private:
  std::map<Seq, Call> calls_;
  std::map<std::string, Seq, std::less<>> by_id_;
  // By a hash of what they do, and then by when they began.
  std::multimap<std::pair<size_t, Timestamp>, Seq> by_likeness_;
  TextMap<CallHistory> histories_;
};

}  // namespace rollcall
