// Which events keep_words_for takes next. It reads little more of the log than those.
#pragma once

#include "net/engine/ledger.h"

namespace rollcall {

// How far ageing has got. It is kept in the home, and is only a shortcut.
struct AgeingMark {
  Seq size;  // With `root`, the history that it is of.
  std::string root;
  Seq through;      // No event up to here has words.
  Timestamp until;  // Nor has one up to `size` that happened before this, and was imported.
};
BOOST_DESCRIBE_STRUCT(AgeingMark, (), (size, root, through, until))

// An empty one if the file is missing, or is of another history.
AgeingMark read_ageing_mark(const std::filesystem::path& file, const Ledger& ledger);

struct AgeingQuery {
  AgeingMark mark;
  Seq size;
  DatedSpans imported;  // Up to `size`.
  Timestamp now;        // By a clock that can be trusted.
  Timestamp until;
  size_t most = 0;
};

struct AgedEvents {
  std::vector<Seq> seqs;  // In order.
  AgeingMark mark;        // Once they are erased. If there are more, it has no `until`.
};

// On any thread.
Result<AgedEvents> select_aged(const Ledger& ledger, const AgeingQuery& query);

}  // namespace rollcall
