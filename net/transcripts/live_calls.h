// What a followed transcript says of calls, and hooks do not: who allowed each, whether it worked,
// an end for which no hook came, and the calls that the model's own server made.
#pragma once

#include "net/engine/write_path.h"
#include "net/transcripts/follower.h"
#include "net/transcripts/recorded_calls.h"

namespace rollcall {

class LiveCalls {
 public:
  // Each event of the conversation and its sub-agents.
  void note(const Event& event);
  // Instead, for those that came before this daemon started: the latest of an instance's.
  void recall(const Ledger& ledger, const InstanceId& id);

  // Gives the events for those entries of the follower's members that are news.
  // No words from before `earliest` are given.
  std::vector<Draft> take(TranscriptFollower& follower, std::string_view harness,
                          const WritePath& writes, Timestamp earliest);
  // Whether it holds back any, for a hook that may be on its way.
  bool is_waiting() const { return !waiting_.empty(); }

 private:
  // In the transcript's words, which have passed the gate.
  struct Told {
    Timestamp time;
    events::Work call;
    std::optional<events::Decided> decided;  // Otherwise it is the call's end.
  };

  // False if it has to wait.
  bool add(const Told& told, bool is_overdue, Timestamp earliest, std::vector<Draft>& drafts);

  RecordedCalls calls_;
  Timestamp known_since_ = Timestamp::max();  // Earlier calls come in by `import` alone.
  std::vector<Told> waiting_;
};

}  // namespace rollcall
