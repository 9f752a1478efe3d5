// The folders of the setting `exclude`, from which nothing may be recorded.
#pragma once

#include <vector>

#include "core/events/facts.h"
#include "core/os/files.h"

namespace rollcall {

// Only `of` looks at the disk, so the daemon can ask the rest on any thread.
class Exclusion {
 public:
  static Result<Exclusion> of(const std::vector<std::string>& typed);
  // For folders that are not on this machine.
  static Exclusion of_exactly(std::vector<std::string> folders);

  bool empty() const { return folders_.empty(); }
  const std::vector<std::string>& folders() const { return folders_; }
  // Whether the path is in one of them, or is the same place in another worktree.
  bool covers(const Path& path, const GitFacts& git = {}) const;
  // Whether a command spells out a path in one of them.
  bool is_named_in(std::string_view command) const;

 private:
  std::vector<std::string> folders_;  // Each as it was typed, and without links.
};

// Also follows links, and finds the path's worktree.
bool is_excluded_on_disk(const Exclusion& exclusion, const Path& path);

// The refusal of a write that comes from there.
Error excluded();

}  // namespace rollcall
