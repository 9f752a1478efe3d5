// How much of a conversation a reader has.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "projections/conversation/passages.h"

namespace rollcall::conversation {

struct Cursor {
  std::optional<Position> next = Position();  // Absent once it has every page.
  bool lacks_subagents = false;
  bool truncated = false;
  std::vector<Seq> sizes;  // Of each host's log, when the reader last asked.

  // Numbers with commas between, which need no escaping in a URL.
  std::string text() const;
  static Result<Cursor> parse(std::string_view text);
};

}  // namespace rollcall::conversation
