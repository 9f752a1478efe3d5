// From a file or a commit to the conversation and the prompt behind it.
#pragma once

#include "projections/history/index_reader.h"
#include "projections/history/replies.h"

namespace rollcall::history {

struct Blame {
  std::vector<Blamed> changes;  // In no order.
  bool partial = false;         // The repository was too large or slow to see every change in.
  bool history_unread = false;
  std::optional<Timestamp> looked_back_to;
};

// The latest `limit` for each of the file's names, which are absolute. A file is the same in every
// worktree of its repository.
Blame blame_file(const IndexReader& index_reader, const std::vector<std::filesystem::path>& names,
                 const Window& window, size_t limit);
// By any start of its id.
std::vector<Blamed> makers_of(const IndexReader& index_reader, const std::string& commit,
                              size_t limit);
Blamed blamed_at(const IndexReader& index_reader, Seq seq);

// A main checkout in which an agent has worked.
struct KnownRoot {
  std::filesystem::path folder;
  Timestamp since;
  std::string first_commit;  // Either may be empty.
  std::string last_commit;
};
std::vector<KnownRoot> known_roots(const IndexReader& index_reader);

struct KnownCommit {
  std::string id;  // Perhaps only its start.
  Seq seq;
  Timestamp time;
};
// Those that agents made from these folders, the latest first.
std::vector<KnownCommit> commits_from(const IndexReader& index_reader,
                                      const std::vector<std::filesystem::path>& roots,
                                      Timestamp until, size_t limit);

}  // namespace rollcall::history
