// Whom the swarm lane watches. Pure, and with no identity built in.
#pragma once

#include <string>
#include <vector>

#include "core/home/wake_config.h"

namespace rollcall {

struct SwarmFacts {
  std::string targets_variable;
  std::string identity_variable;
  std::string bridge_identity;  // That of the bridge which started the daemon.
  std::string gh_login;
  std::vector<std::string> subscribers;  // Identities with a live, routable instance.
};

struct SwarmTargets {
  std::string source;      // "explicit", or the target_source.
  std::string off_reason;  // Empty if the lane is on.
  std::vector<std::string> identities;
};

SwarmTargets resolve_targets(const SwarmConfig& config, const SwarmFacts& facts);

// From the text of gh's hosts.yml: the user for github.com, or else for the first host.
std::string gh_login_in(std::string_view hosts_file);

}  // namespace rollcall
