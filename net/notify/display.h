// The notices that need no setting: the desktop's, or else tmux's message line.
#pragma once

#include <set>

#include "core/os/spawn.h"
#include "projections/registry/listing.h"

namespace rollcall {

struct Notice {
  std::string heading;  // It holds none of the users' text.
  std::string text;
  std::set<std::string> tmux_sockets;  // Of the servers at which the person may be sitting.
};

// Something that a person is to be told of.
struct Occasion {
  std::string reason;
  Instances instances;  // Several only if they were lost together.
  std::optional<PlanLimit> limit;
};

Notice notice_of(const Occasion& occasion, const Registry& registry, Timestamp now);
// Fails if nobody can have seen it. It blocks for a few seconds at most.
Status display(const Notice& notice);

}  // namespace rollcall
