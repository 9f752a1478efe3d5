#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/json/codec.h"

namespace rollcall::api {

struct SwarmTargetReply {
  std::string identity;
  std::string status;
  std::string action;
  uint64_t live_instances = 0;
  std::string error;
  InstanceId instance_id;
  std::optional<int64_t> nudges;
  std::optional<int64_t> recoveries;

  static constexpr std::string_view kRequired = "identity status action live_instances";
  static constexpr auto kNotes = std::to_array<FieldNote>({{"action", "", "none nudge recover"}});
};
BOOST_DESCRIBE_STRUCT(SwarmTargetReply, (),
                      (identity, status, action, live_instances, error, instance_id, nudges,
                       recoveries))

struct SwarmReply {
  bool enabled = false;
  std::string source;
  std::string reason;
  std::vector<SwarmTargetReply> targets;

  static constexpr std::string_view kSchemaName = "Swarm";
  static constexpr std::string_view kRequired = "enabled source targets";
};
BOOST_DESCRIBE_STRUCT(SwarmReply, (), (enabled, source, reason, targets))

}  // namespace rollcall::api
