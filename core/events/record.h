// An event's line as a struct, for replies that hold whole events. EventLine reads the log itself.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/json/codec.h"

namespace rollcall {

struct ErasedRecord {
  std::string leaf;
  Seq by;

  static constexpr std::string_view kRequired = "leaf by";
  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"", "The leaf hash of the line that stood here, and the seq of its log_erased."}});
};
BOOST_DESCRIBE_STRUCT(ErasedRecord, (), (leaf, by))

struct EventRecord {
  Seq seq;
  Timestamp time;
  std::string type;
  InstanceId instance_id;
  std::string request_id;
  std::string request_hash;
  std::string request_digest;
  std::optional<Timestamp> wall_time;
  std::optional<ErasedRecord> erased;
  Json data;

  static constexpr std::string_view kSchemaName = "Event";
  static constexpr std::string_view kRequired = "seq time type data";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"",
       "`data` follows the schema named after the type, if there is one; other programs may emit "
       "the harness types with other data. A spooled event's data also has occurred_at and "
       "spooled."},
      {"request_digest", "What erasing leaves of request_id."},
      {"wall_time", "Only while the wall clock disagrees with the log."},
  });
};
BOOST_DESCRIBE_STRUCT(EventRecord, (),
                      (seq, time, type, instance_id, request_id, request_hash, request_digest,
                       wall_time, erased, data))

inline EventRecord record_of(std::string_view line) {
  return json_as<EventRecord>(parse_stored(line));
}

}  // namespace rollcall
