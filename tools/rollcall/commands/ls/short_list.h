#pragma once

#include <cstdint>
#include <string>

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// The reply of list_instances, with at most so many closed conversations unless another limit was
// typed. A daemon of an earlier release gives them all.
Result<std::string> list_with_few_closed(Invocation& invocation, int64_t closed_limit);

}  // namespace rollcall
