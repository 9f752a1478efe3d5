// Holds one transcript against the log, and finds the turns of which no hook told.
#pragma once

#include "core/harness/harness.h"
#include "core/home/exclusion.h"
#include "net/engine/ledger.h"

namespace rollcall {

// From its prompt to its last record.
using MissedTurn = std::pair<Timestamp, Timestamp>;

struct TurnSearch {
  const Harness& harness;
  const Ledger& ledger;
  const Exclusion& exclusion;
  Timestamp since;  // When the harness was set up.
};

// In order. The transcript must have kept its turns. For the `use` of Index::read.
std::vector<MissedTurn> find_missed_turns(const TurnSearch& search,
                                          const history::IndexReader& index_reader,
                                          const Transcript& transcript);

// Whether the log has its prompt by now. An import gives that the very time of its record.
bool is_imported(const history::IndexReader& index_reader, const MissedTurn& turn);

}  // namespace rollcall
