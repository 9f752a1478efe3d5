// What an agent is doing, and which of its tool calls are open. This is the daemon's one pairing of
// a call's start with its end: the list, the brief, `activity` and `blame` all go by it.
#pragma once

#include <string>
#include <vector>

#include "core/events/event.h"

namespace rollcall {

// A tool call that has not been seen to finish.
struct OpenCall {
  Seq seq;  // Of the event that opened it.
  std::string tool;
  std::string call_id;
  std::string command;
  std::string doing;
  bool asking = false;       // It waits for a person,
  bool is_question = false;  // and for an answer rather than for leave to run.
};
BOOST_DESCRIBE_STRUCT(OpenCall, (), (seq, tool, call_id, command, doing, asking, is_question))

// What one event did to the calls. Each is named by the seq that opened it, and 0 is none.
struct CallChanges {
  Seq asked;     // For leave to run. A question to the person is not that.
  Seq finished;  // It may have been abandoned before: a harness can tell of an end late.
  std::vector<Seq> allowed;
  std::vector<Seq> abandoned;  // Its turn or its process ended first. This may be said twice.
};

struct WorkState {
  InstanceState state = InstanceState::kUnknown;
  Timestamp state_since;
  std::vector<OpenCall> calls;  // Of the present turn, oldest first.
  bool turn_over = false;       // Its calls are then only kept in case one turns out to be denied.

  // Takes any of one instance's events, in order.
  CallChanges follow(const Event& event);
  void enter(InstanceState next, Timestamp time);
  // Is at work, unless one of its calls asks.
  void go_on(Timestamp time);

  bool is_in_turn() const {
    return state == InstanceState::kWorking || state == InstanceState::kWaiting;
  }
  // The latest call that asks or, if none does, the latest. Null between turns.
  const OpenCall* present_call() const;
  // The open call that this is the end of: by its id or, where calls have none, by what it does.
  const OpenCall* find_call(const events::Work& work) const;
  // Whether it is known to be waiting for this already. A harness may say so twice.
  bool is_asking(const events::InputRequested& request) const;
};
BOOST_DESCRIBE_STRUCT(WorkState, (), (state, state_since, calls, turn_over))

// For those who tell of past turns too. It pairs an end that comes late with the call that its turn
// left unfinished.
class CallHistory {
 public:
  CallChanges follow(const Event& event);

 private:
  WorkState work_;
  std::vector<OpenCall> earlier_calls_;
};

}  // namespace rollcall
