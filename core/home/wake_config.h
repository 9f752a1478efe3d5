// The parts of config.toml that concern wakes and the swarm lane.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/json/codec.h"
#include "core/json/fields.h"

namespace rollcall {

struct WakeConfig {
  struct Adapter {
    std::string name;
    std::vector<std::string> command;
    bool needs_idle = true;
  };

  std::vector<std::string> allowed_hosts;
  std::string ca_file;
  Duration timeout = std::chrono::seconds(3);
  std::vector<Adapter> adapters;

  std::vector<std::string> adapter_names() const;
  // Puts what was typed into its normal form. A relative ca_file is in `home`.
  void tidy(const std::filesystem::path& home);
};
BOOST_DESCRIBE_STRUCT(WakeConfig::Adapter, (), (name, command, needs_idle))
BOOST_DESCRIBE_STRUCT(WakeConfig, (), (allowed_hosts, ca_file, timeout, adapters))

struct SwarmConfig {
  struct Member {
    std::string identity;
    std::string participation_status = "active";
    std::vector<std::string> recover;
  };

  bool cloud_profile = false;
  std::string target_source = "self";
  std::vector<std::string> targets;
  Duration interval = std::chrono::seconds(60);
  Duration idle_after = std::chrono::minutes(10);
  int64_t max_nudges = 3;
  std::vector<Member> team;

  const Member* member(std::string_view identity) const;
  void set_team(std::vector<Member> typed);
};
BOOST_DESCRIBE_STRUCT(SwarmConfig::Member, (), (identity, participation_status, recover))
BOOST_DESCRIBE_STRUCT(SwarmConfig, (), (target_source, targets, interval, idle_after, max_nudges))

std::vector<Field> wake_settings();

}  // namespace rollcall
