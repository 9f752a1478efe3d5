// One instance in full.
#pragma once

#include "core/json/json.h"

namespace rollcall {

std::string instance_sheet(const Json& instance);
// Such as "/dev/pts/3, tmux work:2 (api), pane %7". Empty if it is not known.
std::string place_of(const Json& instance);

}  // namespace rollcall
