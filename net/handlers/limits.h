#pragma once

#include "net/api/operations/get_limits.h"
#include "net/engine/call.h"
#include "net/engine/hosts.h"

namespace rollcall {

Status handle_limits(const Hosts& hosts, const api::LimitsRequest& request, const Call& call);

}  // namespace rollcall
