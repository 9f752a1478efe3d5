// Private to this folder: reads of an open database. Ranges must end within the log.
#pragma once

#include "eventlog/database.h"

namespace rollcall {

// Lower nodes are recomputed from at most eight lines, which costs microseconds and saves
// fifteen of every sixteen stored hashes.
inline constexpr int kLowestStoredLevel = 4;

using LineVisitor = std::function<bool(Seq, std::string_view)>;

Result<Seq> read_last_seq(const Database& database);
Result<std::string> read_line(const Database& database, Seq seq);
Status scan_events(const Database& database, const Range& range, const LineVisitor& visit);
Result<Hash> read_node(const Database& database, merkle::Node node);

}  // namespace rollcall
