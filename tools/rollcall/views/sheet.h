// One instance in full.
#pragma once

#include "projections/registry/instance_reply.h"

namespace rollcall {

std::string instance_sheet(const InstanceReply& instance);
// Such as "/dev/pts/3, tmux work:2 (api), pane %7". Empty if it is not known.
std::string place_of(const InstanceReply& instance);

}  // namespace rollcall
