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

Notice notice_of(std::string_view reason, const Instances& instances, const Registry& registry);
// Fails if nobody can have seen it. It blocks for a few seconds at most.
Status display(const Notice& notice);

}  // namespace rollcall
