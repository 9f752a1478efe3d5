// The dashboard's static files, which are built into the daemon. They hold no data, so they need
// no token.
#pragma once

#include <string_view>

#include "net/http/message.h"

namespace rollcall::http {

// Whether the path is "/" or lies under "/dashboard/", be there such a file or not.
bool is_dashboard_path(std::string_view path);

// The file with its content policy, or a refusal.
Outgoing serve_dashboard(std::string_view path);

}  // namespace rollcall::http
