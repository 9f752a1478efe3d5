#pragma once

#include "net/api/operations/get_timeline.h"
#include "net/engine/call.h"
#include "net/engine/hosts.h"

namespace rollcall {

Status handle_timeline(const Hosts& hosts, Worker& reader, const api::TimelineRequest& request,
                       const Call& call);

}  // namespace rollcall
