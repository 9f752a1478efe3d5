#pragma once

#include <string>

#include "core/events/facts.h"
#include "core/json/json.h"
#include "core/os/files.h"

namespace rollcall {

struct Workplace {
  std::string project;  // The repository's name, or else the folder's.
  Path root;            // The worktree, or else the folder.
  GitFacts git;         // Blank outside a repository.
};

// Reads git's files and runs no git: this happens in every hook, and a repository's own settings
// can make git run programs.
Workplace workplace_of(const Path& folder);

}  // namespace rollcall
