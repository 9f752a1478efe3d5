#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/events/record.h"

namespace rollcall::api {

struct KeptField {
  std::string field;
  uint64_t events = 0;
};
BOOST_DESCRIBE_STRUCT(KeptField, (), (field, events))

struct OutOfReach {
  std::string what;
  std::optional<std::vector<std::string>> paths;
};
BOOST_DESCRIBE_STRUCT(OutOfReach, (), (what, paths))

struct ErasureReply {
  uint64_t erased = 0;
  uint64_t instances = 0;
  std::vector<KeptField> kept;
  std::vector<OutOfReach> out_of_reach;
  bool dry_run = false;
  std::optional<std::vector<EventRecord>> examples;
  std::optional<Seq> seq;

  static constexpr std::string_view kSchemaName = "Erasure";
  static constexpr std::string_view kRequired = "erased instances out_of_reach";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"erased", "How many events lost their words, or would."},
      {"kept", "The fields that hold the text too, and are not erased."},
      {"seq", "Of the last log_erased."},
  });
};
BOOST_DESCRIBE_STRUCT(ErasureReply, (),
                      (erased, instances, kept, out_of_reach, dry_run, examples, seq))

}  // namespace rollcall::api
