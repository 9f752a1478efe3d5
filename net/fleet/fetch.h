#pragma once

#include "eventlog/log.h"
#include "net/host/config.h"

namespace rollcall {

struct Fetched {
  std::string key;  // As the stream gave it: nothing on this machine vouches for it.
  std::string origin;
  std::string warning;  // Set if the stream has more, which was refused.
};

// Fills an empty log from the newest stream that `host` shipped, as far as that verifies.
Result<Fetched> fetch_log(const FleetConfig& config, std::string_view host, Log& log);

}  // namespace rollcall
