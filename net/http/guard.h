// Who may use the TCP port. Web pages can reach a loopback port, and so can other local users.
#pragma once

#include <string>

#include "net/http/message.h"

namespace rollcall::http {

struct Tokens {
  std::string full;
  std::string read;
};

// The most that the request may do, or forbidden for a foreign Host or Origin.
Result<Access> clearance_on_tcp(const Incoming& request, const Tokens& tokens);

// unauthorized or forbidden, unless the clearance covers what is needed.
Status permit(Access clearance, Access needed);

}  // namespace rollcall::http
