#include "core/home/wake_config.h"

#include <algorithm>

#include "core/base/id.h"
#include "core/base/text.h"

namespace rollcall {

std::vector<Field> wake_settings() {
  return {
      {.name = "profile", .kind = Kind::kChoice, .choices = {"local", "cloud"}},
      {.name = "wake",
       .kind = Kind::kRecord,
       .fields = {{"allowed_hosts", Kind::kTexts},
                  {"ca_file"},
                  {.name = "timeout", .kind = Kind::kDuration, .min = 10},
                  {.name = "adapters",
                   .kind = Kind::kRecords,
                   .fields = {Field{"name"}.needed(),
                              Field{"command", Kind::kTexts}.needed(),
                              {"needs_idle", Kind::kBoolean}}}}},
      {.name = "swarm",
       .kind = Kind::kRecord,
       .fields = {{.name = "target_source",
                   .kind = Kind::kChoice,
                   .choices = {"self", "active-local-team", "active-subscribers", "disabled"}},
                  {"targets", Kind::kTexts},
                  {.name = "interval", .kind = Kind::kDuration, .min = 50},
                  {"idle_after", Kind::kDuration},
                  {"max_nudges", Kind::kInteger}}},
      {.name = "team",
       .kind = Kind::kRecords,
       .fields = {Field{"identity"}.needed(), {"participation_status"}, {"recover", Kind::kTexts}}},
  };
}

std::vector<std::string> WakeConfig::adapter_names() const {
  std::vector<std::string> names(adapters.size());
  std::ranges::transform(adapters, names.begin(), &Adapter::name);
  return names;
}

void WakeConfig::tidy(const std::filesystem::path& home) {
  if (!ca_file.empty()) ca_file = home / ca_file;
  for (std::string& host : allowed_hosts) host = ascii_lower(host);
  for (Adapter& adapter : adapters) adapter.name = ascii_lower(adapter.name);
}

const SwarmConfig::Member* SwarmConfig::member(std::string_view identity) const {
  const auto found = std::ranges::find(team, identity, &Member::identity);
  return found == team.end() ? nullptr : &*found;
}

void SwarmConfig::set_team(std::vector<Member> typed) {
  team = std::move(typed);
  for (Member& one : team) {
    one.identity = normal_identity(one.identity);
    one.participation_status = ascii_lower(one.participation_status);
  }
}

}  // namespace rollcall
