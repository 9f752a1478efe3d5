#include "net/wake/swarm_targets.h"

#include <algorithm>

#include "core/base/id.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

// In their order, each once.
std::vector<std::string> normalised(const std::vector<std::string>& typed) {
  std::vector<std::string> identities;
  for (const std::string& name : typed) {
    const std::string identity = normal_identity(name);
    if (!identity.empty() && std::ranges::count(identities, identity) == 0)
      identities.push_back(identity);
  }
  return identities;
}

}  // namespace

SwarmTargets resolve_targets(const SwarmConfig& config, const SwarmFacts& facts) {
  for (const std::vector<std::string>& listed :
       {normalised(split(facts.targets_variable, ',')), normalised(config.targets)}) {
    if (!listed.empty()) return {"explicit", {}, listed};
  }
  const std::string& source = config.target_source;
  if (config.cloud_profile)
    return {source, "The cloud profile watches only targets that are listed in swarm.targets"};
  if (source == "disabled") return {source, "swarm.target_source is disabled"};
  if (source == "active-subscribers") return {source, {}, normalised(facts.subscribers)};
  if (source == "active-local-team") {
    std::vector<std::string> active;
    for (const SwarmConfig::Member& member : config.team) {
      if (member.participation_status == "active") active.push_back(member.identity);
    }
    return {source, active.empty() ? "No member of the team is active" : "", normalised(active)};
  }
  const std::vector<std::string> selves =
      normalised({facts.identity_variable, facts.bridge_identity, facts.gh_login});
  if (selves.empty())
    return {
        source,
        "No identity is known: set ROLLCALL_AGENT_IDENTITY, list swarm.targets, or log in with gh"};
  return {source, {}, {selves[0]}};
}

std::string gh_login_in(std::string_view hosts_file) {
  std::string login;
  bool under_github = false;
  for (hosts_file = skip_bom(hosts_file); !hosts_file.empty();) {
    const std::string_view line = take_line(hosts_file);
    std::string bare(trim(line.substr(0, line.find('#'))));
    std::erase_if(bare, [](char c) { return c == '"' || c == '\''; });
    if (!bare.empty() && !line.starts_with(' ')) under_github = bare == "github.com:";
    if (bare.starts_with("user: ") && (login.empty() || under_github))
      login = trim(std::string_view(bare).substr(5));
  }
  return login;
}

}  // namespace rollcall
