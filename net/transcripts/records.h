// Reads a transcript's file a record at a time.
#pragma once

#include "core/os/growing_file.h"

namespace rollcall {

inline constexpr int64_t kToTheEnd = INT64_MAX;

// A ".json" is one record, and a ".zst" is packed. Neither can be read on from the middle.
bool is_read_whole(const Path& file);

// Gives each line from `offset` on, and moves that past them. It stops at about `most` bytes. A
// last line with no newline is given only if that is kToTheEnd, since it may be half written.
// Gives the count of the records that are too large, or that `take` refuses.
// `held` is where to open it, if not by its name.
Result<uint64_t> read_records(const Path& file, int64_t& offset, int64_t most,
                              const RecordSplitter::Take& take,
                              const std::optional<Path>& held = {});

}  // namespace rollcall
