// The page for an auditor, from a host's log.
#pragma once

#include "core/events/filter.h"
#include "net/engine/call.h"
#include "net/engine/hosts.h"
#include "net/engine/worker.h"

namespace rollcall {

Status handle_audit(const Hosts& hosts, Worker& chores, EventQuery query, const Call& call);

}  // namespace rollcall
