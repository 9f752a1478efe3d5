// Follows a file or a commit back through git, to the names and commits that the index knows.
#pragma once

#include "core/os/files.h"
#include "projections/history/blame.h"

namespace rollcall {

// The file is absolute, and need not exist.
history::Blame trace_file(const history::IndexReader& index, const Path& file, size_t limit);

// The id of the commit that git would take `revision` for in `folder`. Hex digits that name none
// there are given back, since the commit may be gone, or another repository's.
Result<std::string> commit_meant_by(const std::string& revision, const Path& folder);
// With an empty folder, only by its id.
history::Blame trace_commit(const history::IndexReader& index, const std::string& commit,
                            const Path& folder, size_t limit);

}  // namespace rollcall
