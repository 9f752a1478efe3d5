// The lines that a commit changed, and which earlier commits had them first.
//
// Patch ids would find a commit that was only rebased. Lines also find one that was squashed with
// others, amended, or mended in a conflict.
#pragma once

#include <map>
#include <set>

#include "net/repository/repository.h"

namespace rollcall::git {

class CommitWork {
 public:
  struct File {
    std::string path;
    std::string former_path;  // The same as `path`, unless git takes it for a rename.
    std::set<size_t> added;   // Hashes of its lines.
    std::set<size_t> removed;
    std::set<size_t> explained;  // Those that `explain_by` has found elsewhere.

    // Whether the text has at least half of the lines that were added.
    bool is_mostly_in(std::string_view text) const;
  };
  // For each of this commit's files that has the other's work, its path there.
  using Paths = std::map<std::string, std::string>;

  // Both must outlast it.
  CommitWork(const Repository& repository, const git_commit& commit);

  // Empty unless at least half of the other's lines are here, and neither follows from the other.
  Paths paths_shared_with(const git_commit& other) { return compare(other, false); }
  // Whether it has the other's subject and author's time, which a rebase keeps through any
  // conflict.
  bool is_remake_of(const git_commit& other) const;
  // Counts the other's lines as explained. Gives whether any were not yet.
  bool explain_by(const git_commit& other);

  const std::vector<File>& files() const { return files_; }
  // Whether nine in ten of its lines are.
  bool is_explained() const;

 private:
  Paths compare(const git_commit& other, bool explains);
  std::vector<File*> files_that_may_have(const std::string& path);
  size_t count_explained() const;
  bool is_in_line_with(const git_commit& other) const;

  const Repository& repository_;
  const git_commit& commit_;
  const Owned<git_tree> tree_;
  std::vector<File> files_;
};

}  // namespace rollcall::git
