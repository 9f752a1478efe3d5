// The reply to list_instances.
#pragma once

#include "projections/registry/instance_reply.h"

namespace rollcall {

struct InstanceList {
  std::vector<InstanceReply> instances;
  int64_t total_count = 0;
  int64_t active_count = 0;
  int64_t stale_count = 0;
  int64_t closed_count = 0;
  int64_t omitted_count = 0;
  bool omitted_imported = false;
  std::string next_cursor;

  static constexpr std::string_view kSchemaName = "InstanceList";
  static constexpr std::string_view kRequired =
      "instances total_count active_count stale_count closed_count";
  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"omitted_count", "The conversations that closed_limit left out. No other count has them."},
       {"omitted_imported", "Whether closed_limit left out any instance that was imported."}});
};
BOOST_DESCRIBE_STRUCT(InstanceList, (),
                      (instances, total_count, active_count, stale_count, closed_count,
                       omitted_count, omitted_imported, next_cursor))

}  // namespace rollcall
