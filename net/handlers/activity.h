// Replies that are folded from the log on request.
#pragma once

#include "net/handlers/replay.h"

namespace rollcall {

Status handle_activity(const Hosts& hosts, Worker& chores, const EventQuery& query,
                       const Call& call);

}  // namespace rollcall
