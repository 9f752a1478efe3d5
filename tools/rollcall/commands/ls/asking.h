// What `ls`, its watch and `jump` ask of the daemon.
#pragma once

#include <cstdint>
#include <string>

#include "tools/rollcall/cli/command.h"

namespace rollcall {

// The reply of list_instances, with at most so many closed conversations unless another limit was
// typed. A daemon of an earlier release gives them all.
Result<std::string> list_with_few_closed(DaemonLink& daemon, const Json& args,
                                         int64_t closed_limit);

// The lines about the plans' limits that stand under the list. Empty if none is known.
std::string limits_under_list(Invocation& invocation);

// What to say in place of a list that is empty.
std::string advice_for_empty_list(const Invocation& invocation);

}  // namespace rollcall
