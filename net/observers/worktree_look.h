// One bounded look at a git worktree and the repositories below it. It reads every file's time, and
// the contents of only those that changed last.
#pragma once

#include <functional>
#include <map>

#include "core/events/types.h"
#include "core/home/exclusion.h"
#include "core/os/files.h"
#include "core/os/mounts.h"
#include "net/observers/file_contents.h"

namespace rollcall {

// What is kept from one look to the next, to tell what has gone.
struct WorktreeMemory {
  std::optional<std::vector<std::string>> files;  // Sorted. Absent if it has not been seen whole.
  std::map<std::string, Timestamp> deleted;       // With when their folder last changed.
  FileContents contents;
};

struct WorktreeLook {
  enum class Content {
    kNew,
    kOld,         // The file had it before, or git did.
    kCarriedOver  // The same, and HEAD moved, as in a rebase or a change of branch.
  };
  struct Change {
    events::File file;
    Timestamp time;
    Content content = Content::kNew;
    bool is_contested = false;  // A command ran in a worktree above or below this one, too.
  };
  struct Commit {
    events::Committed event;
    Timestamp from;  // It was made between these.
    Timestamp to;
    std::string folder;  // Of its repository.
    bool is_contested = false;
  };

  std::vector<Change> changes;
  std::vector<Commit> commits;
  bool partial = false;
  bool history_unread = false;
  bool has_repository = false;
};

using IsExcluded = std::function<bool(const Path& repository)>;

// What changed at or after `since`, but for what git ignores. Of a folder that is no worktree, only
// what changed in repositories one or two levels down.
WorktreeLook look_at_worktree(const Path& folder, Timestamp since, const IsExcluded& is_excluded,
                              WorktreeMemory& memory);

// The same for a folder that a sandbox can change. It reads nothing that the sandbox could not, and
// fails rather than hang. `repo` is the main checkout, if the folder is a linked worktree.
Result<WorktreeLook> look_at_shared_worktree(const Path& folder, const Path& repo, Timestamp since,
                                             const SandboxMounts& mounts,
                                             const Exclusion& exclusion,
                                             const std::shared_ptr<WorktreeMemory>& memory);

// How far behind the clock a file's time may be.
Duration grain_of_file_times();

}  // namespace rollcall
