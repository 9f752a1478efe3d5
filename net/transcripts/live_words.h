// What an agent says between its calls, and what a person answers. No hook tells of either, so they
// are taken from the transcript while it is followed. Only those of the present turn and later ones
// are: anything older comes in by `import` alone.
#pragma once

#include <set>

#include "net/engine/write_path.h"
#include "net/transcripts/follower.h"

namespace rollcall {

class LiveWords {
 public:
  // Before any transcript is read for the instance.
  void follow(const Instance& instance);
  // Empties the entries of the follower's members, and gives the events for those that are new.
  // Nothing from before `earliest` is given.
  std::vector<Draft> take(TranscriptFollower& follower, std::string_view harness,
                          const WritePath& writes, Timestamp earliest);

 private:
  struct Position {
    Timestamp until;
    std::set<size_t> taken;  // Hashes of those of that very moment. Empty if all of them are.
  };

  static bool advance(Position& position, const Transcript::Entry& entry);

  std::map<InstanceId, Position> positions_;
};

}  // namespace rollcall
