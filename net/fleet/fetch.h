#pragma once

#include "core/home/config.h"
#include "eventlog/log.h"

namespace rollcall {

struct Fetched {
  std::string key;  // As the stream gave it: nothing on this machine vouches for it.
  std::string origin;
  std::string host;
  std::vector<std::string> other_origins;  // Of further streams under the same name.
  std::string warning;                     // Set if the stream has more, which was refused.
};

// Fills an empty log from the newest stream that `host` shipped, as far as that verifies. An origin
// in place of the name picks that very stream.
Result<Fetched> fetch_log(const FleetConfig& config, std::string_view host, Log& log);

}  // namespace rollcall
