#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "projections/conversation/passages.h"

namespace rollcall::api {

struct ConversationReply {
  std::optional<conversation::Position> first;
  std::vector<conversation::Passage> passages;
  std::string cursor;
  bool has_more = false;
  bool truncated = false;
  bool lacks_subagents = false;

  static constexpr std::string_view kSchemaName = "Conversation";
  static constexpr std::string_view kRequired = "passages cursor has_more";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"first",
       "Where this page starts, from 0. It replaces all that you have from there on. Absent if "
       "nothing has changed."},
      {"cursor", "Gives the next page or, after the last, whatever has changed."},
      {"truncated", "It has more than 100,000 events, and only the first are here."},
      {"lacks_subagents", "Sub-agents are left out, because the index cannot be read yet."},
  });
};
BOOST_DESCRIBE_STRUCT(ConversationReply, (),
                      (first, passages, cursor, has_more, truncated, lacks_subagents))

}  // namespace rollcall::api
