// Which events make up each passage of a conversation. It keeps none of their words, so a long
// conversation takes little memory. Events are known by their number in the order of adding.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "projections/conversation/passages.h"
#include "projections/registry/work_state.h"

namespace rollcall::conversation {

// When it happened, by its own word. Any program may give its events an `occurred_at`.
Timestamp time_of(const EventLine& event);
// The event that stands for a whole call.
Json joined_call(const EventLine& start, const EventLine& end);

class Outline {
 public:
  struct StepEvents {
    size_t event = 0;
    std::optional<size_t> end;  // Of the call that `event` started.
    std::optional<CallOutcome> outcome;
  };
  struct PassageEvents {
    PassageKind kind = PassageKind::kWork;
    Timestamp time;
    std::vector<StepEvents> steps;  // A sub-agent's one step is its registration.
  };

  // Both in the order in which things happened.
  void add(const EventLine& line, Timestamp time);
  void add_subagent(Timestamp time);
  // The next event is one that the reader has not seen. From here on, changes are noted.
  void begin_unseen();

  const std::vector<PassageEvents>& passages() const { return passages_; }
  std::optional<Position> first_change() const { return first_change_; }

 private:
  Position append(PassageKind kind, Timestamp time, const StepEvents& step, bool is_usage);
  StepEvents& step_to_change(Position position);
  void note_change(Position position);

  CallHistory calls_;
  size_t count_ = 0;
  std::vector<PassageEvents> passages_;
  std::map<Seq, Position> starts_;        // Where each call's start is, by its name in `calls_`.
  std::map<Seq, Position> logged_calls_;  // The same, by the seq that it has in its log.
  std::optional<size_t> work_;            // The latest passage of work since the last prompt.
  size_t last_said_ = 0;                  // A hash of it, in this turn.
  std::string question_tool_;             // Of the question that is open.
  bool is_unseen_ = false;
  std::optional<Position> first_change_;
};

}  // namespace rollcall::conversation
