// One bounded look at a git worktree. It reads files' times and not their contents, and runs none
// of the repository's programs.
#pragma once

#include <map>

#include "core/events/types.h"
#include "core/os/files.h"

namespace rollcall {

// What is kept from one look to the next, to tell what has gone.
struct WorktreeMemory {
  std::optional<std::vector<std::string>> files;  // Sorted. Absent if it has not been seen whole.
  std::map<std::string, Timestamp> deleted;       // With when their folder last changed.
};

struct WorktreeLook {
  struct Change {
    events::File file;
    Timestamp time;
  };
  struct Commit {
    events::Committed event;
    Timestamp from;  // It was made between these.
    Timestamp to;
  };

  std::vector<Change> changes;
  std::vector<Commit> commits;
  bool partial = false;
};

// What changed at or after `since`, but for what git ignores. Nothing if it is no worktree.
WorktreeLook look_at_worktree(const Path& worktree, Timestamp since, WorktreeMemory& memory);

// How far behind the clock a file's time may be.
Duration grain_of_file_times();

}  // namespace rollcall
