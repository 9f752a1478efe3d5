// What Error::to_json writes, with each detail that a caller may rely on.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "projections/registry/instance_reply.h"

namespace rollcall::api {

struct ErrorReply {
  std::string error;
  std::string code;
  std::string field;
  std::optional<uint64_t> index;
  std::optional<uint64_t> indexed;
  uint64_t total = 0;
  std::string searched_for;
  std::vector<InstanceReply> matches;
  std::string outcome;
  std::string message;
  uint64_t match_count = 0;
  std::string hint;
  InstanceId instance_id;
  Seq seq;
  std::optional<Seq> current_seq;
  uint64_t size = 0;
  std::string allow;
  bool damaged = false;
  bool transient = false;

  static constexpr std::string_view kSchemaName = "Error";
  static constexpr std::string_view kRequired = "error code";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"error", "The cause, and the fix."},
      {"index", "Which item of a list is refused, from 0."},
      {"indexed", "How far the history index has come."},
      {"total", "How far it has to go."},
      {"outcome", "The write may or may not be stored. Retry it with the same request_id.",
       "unknown"},
      {"current_seq", "With wrong_seq: the instance's own."},
      {"transient", "Trying again shortly should work."},
  });
};
BOOST_DESCRIBE_STRUCT(ErrorReply, (),
                      (error, code, field, index, indexed, total, searched_for, matches, outcome,
                       message, match_count, hint, instance_id, seq, current_seq, size, allow,
                       damaged, transient))

}  // namespace rollcall::api
