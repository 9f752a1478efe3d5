#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/json/codec.h"

namespace rollcall::api {

struct HostReply {
  std::string host;
  bool self = false;
  std::string status;
  uint64_t size = 0;
  uint64_t verified_size = 0;
  std::optional<uint64_t> shipped_size;
  std::optional<uint64_t> lag;
  std::optional<Timestamp> last_seen;
  std::string key;
  std::optional<uint64_t> refused_batches;
  std::string problem;
  std::string problem_detail;
  std::string offered_key;
  bool erasing = false;
  uint64_t erased_seq = 0;

  static constexpr std::string_view kRequired = "host self status size verified_size key";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"status", "", "local shipping not_shipping following silent"},
      {"lag", "Events not yet shipped, or not yet copied."},
      {"problem", "", "altered_batch gap fork key_changed name_clash copy_failed bad_erasure"},
      {"erasing", "Its stream, or its copy here, may still hold erased words."},
      {"erased_seq",
       "Of its latest erasure, once that is over here. When it changes, drop any copies of its "
       "words."},
  });
};
BOOST_DESCRIBE_STRUCT(HostReply, (),
                      (host, self, status, size, verified_size, shipped_size, lag, last_seen, key,
                       refused_batches, problem, problem_detail, offered_key, erasing, erased_seq))

struct HostsReply {
  std::vector<HostReply> hosts;  // This one is the first.

  static constexpr std::string_view kSchemaName = "Hosts";
  static constexpr std::string_view kRequired = "hosts";
};
BOOST_DESCRIBE_STRUCT(HostsReply, (), (hosts))

struct AcceptedHost {
  std::string host;
  std::string key;

  static constexpr std::string_view kSchemaName = "AcceptedHost";
  static constexpr std::string_view kRequired = "host key";
};
BOOST_DESCRIBE_STRUCT(AcceptedHost, (), (host, key))

}  // namespace rollcall::api
