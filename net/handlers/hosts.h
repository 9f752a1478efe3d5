#pragma once

#include "core/audit/signed_head.h"
#include "net/engine/call.h"
#include "net/engine/hosts.h"

namespace rollcall {

Status handle_hosts(const Hosts& hosts, const SigningKey& key, const Call& call);

}  // namespace rollcall
