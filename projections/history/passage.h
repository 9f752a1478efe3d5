// What a search can find in an event, and the row that stands for it in the full-text tables.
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

// It fits in a rowid, so that a conversation's rows lie together, and need no table of their own.
struct PassageRow {
  static constexpr int kSeqBits = 34;
  static constexpr int kConversationBits = 27;

  int64_t conversation = 0;
  Seq seq;
  PassageKind kind = PassageKind::kWork;

  // FTS5 reads every row of every term that a prefix fits. So each term starts with a mark for
  // about a week of conversations, and a search that has enough need not look at older ones.
  static constexpr int kShardBits = 16;
  static std::string shard_of(int64_t conversation) {
    return fmt::format("{:03x}", conversation >> kShardBits);
  }

  int64_t id() const {
    return (conversation << kSeqBits | static_cast<int64_t>(seq.value)) << 2 |
           static_cast<int64_t>(kind);
  }
  static PassageRow of(int64_t id) {
    return {id >> (kSeqBits + 2),
            {static_cast<uint64_t>(id >> 2) % (1ULL << kSeqBits)},
            static_cast<PassageKind>(id & 3)};
  }
};

}  // namespace rollcall::history
