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

WakeConfig WakeConfig::from(const Json& settings, const std::filesystem::path& home) {
  const Json& wake = at(settings, "wake");
  WakeConfig config;
  if (!text_at(wake, "ca_file").empty()) config.ca_file = home / text_at(wake, "ca_file");
  config.timeout = duration_at(wake, "timeout", config.timeout);
  for (const std::string& host : texts_at(wake, "allowed_hosts"))
    config.allowed_hosts.push_back(ascii_lower(host));
  for (const Json& adapter : list_at(wake, "adapters")) {
    config.adapters.push_back({ascii_lower(text_at(adapter, "name")), texts_at(adapter, "command"),
                               at(adapter, "needs_idle") != false});
  }
  return config;
}

const SwarmConfig::Member* SwarmConfig::member(std::string_view identity) const {
  const auto found = std::ranges::find(team, identity, &Member::identity);
  return found == team.end() ? nullptr : &*found;
}

SwarmConfig SwarmConfig::from(const Json& settings) {
  const Json& swarm = at(settings, "swarm");
  SwarmConfig config{.cloud_profile = text_at(settings, "profile") == "cloud",
                     .targets = texts_at(swarm, "targets")};
  if (has(swarm, "target_source")) config.target_source = text_at(swarm, "target_source");
  config.interval = duration_at(swarm, "interval", config.interval);
  config.idle_after = duration_at(swarm, "idle_after", config.idle_after);
  config.max_nudges = integer_at(swarm, "max_nudges").value_or(config.max_nudges);
  for (const Json& member : list_at(settings, "team")) {
    const std::string status = has(member, "participation_status")
                                   ? ascii_lower(text_at(member, "participation_status"))
                                   : "active";
    config.team.push_back(
        {normal_identity(text_at(member, "identity")), status, texts_at(member, "recover")});
  }
  return config;
}

}  // namespace rollcall
