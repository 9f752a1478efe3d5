// What a search can find in an event, and the row that stands for it in the table of terms.
#pragma once

#include "core/events/event.h"

namespace rollcall::history {

// From the least telling to the most.
BOOST_DEFINE_ENUM_CLASS(PassageKind, kWork, kReply, kPrompt, kTitle)

struct Passage {
  PassageKind kind = PassageKind::kWork;
  std::string text;  // Empty if the event has none.
};

Passage passage_of(const Event& event);

// Where a passage is. In this order, a conversation's rows lie together.
struct PassageRow {
  int64_t conversation = 0;
  Seq seq;
  PassageKind kind = PassageKind::kWork;

  friend auto operator<=>(const PassageRow&, const PassageRow&) = default;
};

}  // namespace rollcall::history
