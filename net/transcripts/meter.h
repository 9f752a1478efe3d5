// Records the tokens of conversations that are going on. No hook tells of them, so their
// transcripts are read on as each turn ends, and every few minutes of a long one.
#pragma once

#include "net/engine/measurements.h"
#include "net/engine/writer.h"
#include "net/transcripts/family.h"
#include "net/transcripts/shifts.h"

namespace rollcall {

class Meter {
 public:
  Meter(Writer& writer, const Surroundings& surroundings, Measurements& measured);

  void tick();

 private:
  // A transcript to look at.
  struct Due {
    const Harness* harness = nullptr;
    InstanceId id;
    Timestamp until;  // Later requests may still be growing.
    Monotonic time;
    int looks_left = 0;
  };
  struct Reading {
    std::string session_id;
    std::string agent_id;
    InstanceId otherwise;  // If no instance has those.
    std::vector<Draft> drafts;
  };
  struct Followed {
    std::unique_ptr<Family> family;
    Monotonic used;
  };

  void note(const Event& event);
  void schedule(const Instance& instance, Timestamp until, int looks);
  Result<std::vector<Reading>> read(const std::map<TranscriptSource, Due>& due, Seq head,
                                    Timestamp now, Monotonic steady);
  void record(std::vector<Reading> readings);

  Writer& writer_;
  const Clock& clock_;
  Measurements& measured_;
  std::map<TranscriptSource, Due> due_;
  bool looking_ = false;
  std::map<TranscriptSource, Followed> followed_;  // These two are the worker's while it looks.
  uint64_t unread_ = 0;

 public:
  Shifts shifts;  // Last, so that its thread ends first.
};

}  // namespace rollcall
