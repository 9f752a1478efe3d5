#pragma once

#include "net/http/router.h"

namespace rollcall::http {

// POST /mcp.
void serve_mcp(Routes& routes, const Incoming& request, Access clearance, const Caller& caller,
               const Router::Reply& reply);

}  // namespace rollcall::http
