// From a file or a commit to the conversation and the prompt behind it.
#pragma once

#include "projections/history/index_reader.h"
#include "projections/history/replies.h"

namespace rollcall::history {

struct Blame {
  std::vector<Blamed> changes;  // In no order.
  bool partial = false;         // The repository was too large or slow to see every change in.
};

// The latest `limit` for each of the file's names, which are absolute. A file is the same in every
// worktree of its repository.
Blame blame_file(const IndexReader& index_reader, const std::vector<std::filesystem::path>& names,
                 size_t limit);
// By any start of its id.
Blame blame_commit(const IndexReader& index_reader, const std::string& commit, size_t limit);

// With any that it only read.
std::span<const events::File> files_changed_by(const Event& event);

}  // namespace rollcall::history
