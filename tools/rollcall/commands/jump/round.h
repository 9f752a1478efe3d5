// One that asks stays in the queue until it is answered, so `jump` would keep coming back to it.
// A round remembers the visits, for as long as each jump starts where the one before ended.
#pragma once

#include "core/home/home.h"
#include "projections/registry/instance_reply.h"

namespace rollcall {

class JumpRound {
 public:
  // `here` is the terminal that the person is in, or empty.
  JumpRound(const Home& home, const std::string& here);

  bool has_visited(const InstanceReply& instance) const;
  // A second visit begins a new round.
  void note_visit(const InstanceReply& instance);

  struct Saved {
    std::string terminal;  // Of the last visit.
    std::vector<std::string> visits;

    BOOST_DESCRIBE_CLASS(Saved, (), (terminal, visits), (), ())
  };

 private:
  const Path file_;
  Saved saved_;
};

}  // namespace rollcall
