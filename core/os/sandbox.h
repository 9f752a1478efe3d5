// Telling, through /proc, which sandbox a process is in. Every pid here is as this process sees it.
#pragma once

#include <vector>

#include "core/events/process.h"
#include "core/os/processes.h"

namespace rollcall {

// A pid namespace below ours or, where a sandbox has none, a set of mounts other than ours. What is
// read of it is open to every user, so this works whoever runs inside.
class Enclosure {
 public:
  // Nothing if the process has gone, or has too many ancestors.
  static std::optional<Enclosure> around(int64_t pid);

  // Its pid 1 or, failing that, the process that was first put into it.
  const Process& first() const { return first_; }
  // The same for the one that holds it, if sandboxes are nested. Nothing inside can make another.
  const Process& outermost() const { return outermost_; }
  // Whether the process is in it, with the same user and the same view of files.
  bool holds(int64_t pid) const;
  // The process that it holds, and that is known there by this pid.
  std::optional<int64_t> find(int64_t inner_pid) const;

 private:
  int64_t member_ = 0;
  int64_t uid_ = 0;
  size_t depth_ = 0;
  std::string mounts_;
  Process first_;
  Process outermost_;
};

// Whether it is in a pid namespace below ours.
bool is_in_inner_namespace(int64_t pid);
// What it calls itself.
int64_t inner_pid_of(int64_t pid);
// The nearest of its ancestors that is outside its sandbox, such as bubblewrap. 0 if there is none.
int64_t starter_of_sandbox(int64_t pid);

}  // namespace rollcall
