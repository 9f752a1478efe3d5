// Who may use the TCP port. Web pages can reach a loopback port, and so can other local users.
#pragma once

#include <string>

#include "core/home/home.h"
#include "net/api/health.h"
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

// Whether the files still hold the tokens in use, and for their owner alone.
health::Reason check_token_files(const Home& home, const Tokens& tokens);

}  // namespace rollcall::http
