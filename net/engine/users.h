// The accounts of this machine.
#pragma once

#include "core/events/facts.h"

namespace rollcall {

User user_with_id(int64_t uid);

}  // namespace rollcall
