// Finds what commands changed and committed. It looks at a git worktree when a command has ended
// there, and at a prompt, to know what files there were. It watches nothing in between.
#pragma once

#include <set>

#include "core/base/text_map.h"
#include "net/engine/finding_queue.h"
#include "net/engine/write_path.h"
#include "net/observers/change_attribution.h"

namespace rollcall {

class WorktreeObserver {
 public:
  WorktreeObserver(WritePath& writes, const Dependencies& dependencies);

  void tick();

 private:
  struct Worktree {
    ChangeAttribution runs;
    std::shared_ptr<WorktreeMemory> memory = std::make_shared<WorktreeMemory>();  // The worker's.
    std::string repo;
    // Of the sandbox that last worked in it, if any has.
    int64_t sandbox = 0;
    std::shared_ptr<const SandboxMounts> mounts;
    bool wants_look = true;
    Monotonic used;
    Monotonic next_look;  // A slow one is given a rest.
  };

  void note(const Event& event);
  bool admit_sandbox(const Facts& facts, const std::string& folder);
  bool may_look() const;
  void forget_idle_worktrees();
  void share_with_neighbours(const std::string& folder, WorktreeLook& look) const;
  void record(const std::string& folder, const Worktree& worktree, std::vector<Draft> drafts);

  std::set<int64_t> hung_sandboxes_;  // A look at one of their folders never ended.
  WritePath& writes_;
  const Clock& clock_;
  const Post post_;
  const std::string user_home_ = variable("HOME");
  FindingQueue findings_;
  std::map<std::string, Worktree> worktrees_;
  TextMap<std::string> calls_in_;  // Where each instance last started a call.
  Monotonic rested_;
  bool looking_ = false;
  bool tick_posted_ = false;
  Worker worker_;
};

}  // namespace rollcall
