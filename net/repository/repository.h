// A git repository, read through libgit2, which runs none of the repository's programs.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <git2.h>
#include <sys/stat.h>

#include "core/base/time.h"
#include "core/os/files.h"

namespace rollcall::git {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Null if libgit2 refuses.
template <class T, class Make, class... Arguments>
Owned<T> made(void (*release)(T*), Make make, Arguments... arguments) {
  T* thing = nullptr;
  make(&thing, arguments...);
  return {thing, release};
}

// One move of HEAD.
struct Move {
  enum class Kind {
    kMade,     // To a commit with new work, or a merge.
    kRemade,   // To a copy of earlier work, as a rebase makes.
    kSwitched  // To a commit that was there already.
  };

  git_oid to{};
  Kind kind = Kind::kSwitched;
  Timestamp second;  // A script may have set it.
};

class Repository {
 public:
  // That of the worktree at `folder`.
  static std::optional<Repository> open(const Path& folder);

  git_repository* get() const { return handle_.get(); }
  // False for reftable and SHA-256, of which libgit2 can read only what is ignored.
  bool has_readable_history() const;
  bool ignores(const std::string& path) const;

  // By anything that git takes for a commit. Null if there is none.
  Owned<git_commit> commit_named(const std::string& revision) const;
  // By its id, or the start of that.
  Owned<git_commit> commit_with_id(std::string_view hex) const;
  Owned<git_commit> commit_with_id(const git_oid& id) const;
  // From its first parent.
  Owned<git_diff> diff_of(const git_commit& commit) const;
  // HEAD's reflog, the latest first, without the moves that went nowhere.
  std::vector<Move> latest_moves(size_t most) const;

  // Nothing for an object that is packed, or absent.
  std::optional<Timestamp> written_at(const git_oid& id) const;
  // As exactly as can be told, and no earlier than it was.
  Timestamp made_by(const git_commit& commit) const;
  bool has_object(const git_oid& id) const;

 private:
  explicit Repository(Owned<git_repository> handle) : handle_(std::move(handle)) {}

  Move::Kind kind_of(const git_reflog_entry& entry) const;

  Owned<git_repository> handle_;
};

// The user's and the system's settings for git, and the files that they name. libgit2 opens no
// repository unless it can read them.
std::vector<Path> files_of_settings();

Owned<git_commit> first_parent_of(const git_commit& commit);
// Null for a null commit.
Owned<git_tree> tree_of(const git_commit* commit);
// Nothing if the tree is null, or has no such file.
std::optional<std::string> blob_at(const git_tree* tree, const std::string& path);
void find_renames(git_diff& diff);
// Nothing unless git takes the file for a rename.
std::optional<std::string> former_path_in(git_diff& diff, const std::string& path);
std::string hex_of(const git_oid& id);
std::string subject_of(const git_commit& commit);

// Unlike its modified time, this also moves when a file is renamed or unpacked.
std::optional<Timestamp> changed_at(const Path& path);
Timestamp changed_at(const struct stat& facts);

}  // namespace rollcall::git
