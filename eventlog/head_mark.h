// The head mark: a log's size and root, kept outside the database. RocksDB opens a cut or deleted
// write-ahead log without complaint; the mark is how rollcall notices.
#pragma once

#include <optional>

#include "eventlog/log.h"

namespace rollcall {

struct HeadMark {
  Seq last;
  Hash root{};
};

// Nothing if there is no mark.
Result<std::optional<HeadMark>> read_head_mark(const LogOptions& options);
Status write_head_mark(const LogOptions& options, const HeadMark& mark);

}  // namespace rollcall
