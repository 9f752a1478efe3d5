#pragma once

#include "core/json/codec.h"

namespace rollcall {

// A cursor names a position, not an offset, so it survives restarts and new registrations.
struct ListCursor {
  // The last instance given: its folded project, last heartbeat and id.
  std::string p;
  std::optional<Timestamp> t;
  std::string i;
  // When the first page was given, and the size of each log then. Later pages keep its order.
  std::optional<Timestamp> at;
  std::vector<uint64_t> sizes;

  std::string text() const;
  static Result<ListCursor> parse(std::string_view text);
};
BOOST_DESCRIBE_STRUCT(ListCursor, (), (p, t, i, at, sizes))

}  // namespace rollcall
