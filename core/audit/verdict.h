// What `rollcall verify` has proved, of an export or of the live log.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/events/record.h"

namespace rollcall {

struct ErasureSummary {
  Seq seq;
  Timestamp time;
  uint64_t events = 0;
  std::string reason;

  static constexpr std::string_view kRequired = "seq time events";
};
BOOST_DESCRIBE_STRUCT(ErasureSummary, (), (seq, time, events, reason))

struct StampVerdict {
  uint64_t stamps = 0;
  std::vector<std::string> authorities;
  Timestamp fixed_by;  // The earliest stamp that covers the whole window.
  int64_t longest_wait_seconds = 0;
  Seq longest_wait_seq;
  int64_t every_seconds = 0;
  bool late = false;

  static constexpr std::string_view kRequired = "stamps fixed_by longest_wait_seconds late";
};
BOOST_DESCRIBE_STRUCT(StampVerdict, (),
                      (stamps, authorities, fixed_by, longest_wait_seconds, longest_wait_seq,
                       every_seconds, late))

struct AuditVerdict {
  bool verified = true;
  std::string origin;
  uint64_t size = 0;
  uint64_t events = 0;
  Seq first_seq;
  Seq last_seq;
  std::optional<bool> sealed;  // Absent for the live log.
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::optional<uint64_t> extends_size;  // Of the earlier head.
  std::string project;                   // If it shows no other,
  std::optional<uint64_t> withheld;      // and then how many lines stand for the rest.
  std::optional<uint64_t> unrecorded;    // These three are as in its seal.
  uint64_t unreadable = 0;
  bool excluded = false;
  std::vector<EventRecord> gaps;  // The first, if there are very many.
  uint64_t gap_count = 0;
  std::optional<uint64_t> erased;  // Lines, if there was any erasure.
  std::vector<ErasureSummary> erasures;
  bool has_stamp = false;
  std::optional<StampVerdict> stamped;  // If the stamps were checked.

  static constexpr std::string_view kRequired =
      "verified origin size events first_seq last_seq gaps gap_count";
};
BOOST_DESCRIBE_STRUCT(AuditVerdict, (),
                      (verified, origin, size, events, first_seq, last_seq, sealed, since, until,
                       extends_size, project, withheld, unrecorded, unreadable, excluded, gaps,
                       gap_count, erased, erasures, has_stamp, stamped))

}  // namespace rollcall
