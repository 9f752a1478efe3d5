#include "net/observers/worktrees.h"

#include "core/base/text.h"
#include "core/os/processes.h"

namespace rollcall {
namespace {

constexpr size_t kWorktreesKept = 64;

}  // namespace

WorktreeObserver::WorktreeObserver(WritePath& writes, const Dependencies& dependencies)
    : writes_(writes),
      clock_(dependencies.clock),
      post_(dependencies.post),
      findings_(writes),
      worker_("worktrees", Worker::Priority::kLow, dependencies.post) {
  writes.committer.listeners.emplace_back([this](const Event& event) { note(event); });
}

void WorktreeObserver::note(const Event& event) {
  if (event.imported() || event.is<events::Heartbeat, events::Own>() || event.as<events::Finding>())
    return;
  std::string folder;
  // It may have moved since its call began.
  if (const auto last = calls_in_.find(event.instance_id); last != calls_in_.end()) {
    if (!event.is<events::ToolStarted, events::Prompt>()) folder = last->second;
    if (event.is<events::TurnEnded, events::Closed, events::Archived>()) calls_in_.erase(last);
  }
  if (event.is<events::ToolStarted, events::Prompt>()) {
    const Instance* instance = writes_.ledger.state().registry.find(event.instance_id);
    if (!instance) return;
    const GitFacts git = instance->profile->git.value_or(GitFacts());
    folder = git.worktree.empty() ? instance->profile->harness.cwd : git.worktree;
    // Every repository that a person has is below these.
    const bool is_too_wide = git.worktree.empty() && (folder == "/" || folder == user_home_);
    if (!folder.starts_with('/') || is_too_wide) return;
    if (instance->profile->sandbox && !admit_sandbox(*instance->profile, folder)) return;
    calls_in_[std::string(event.instance_id)] = folder;
    worktrees_[folder].repo = git.repo;
  }
  const auto known = worktrees_.find(folder);
  if (known == worktrees_.end()) return;
  Worktree& worktree = known->second;
  worktree.used = clock_.steady();
  worktree.runs.note(event);
  worktree.wants_look |= event.is<events::Prompt>();
  // At once, since the next command may change the same file.
  if (may_look() && worktree.used >= worktree.next_look && !tick_posted_) {
    tick_posted_ = true;
    post_([this] { tick(); });
  }
}

// Whether the folder is one that the sandbox shares with the host, and runs as our user in.
bool WorktreeObserver::admit_sandbox(const Facts& facts, const std::string& folder) {
  if (hung_sandboxes_.contains(facts.sandbox.id)) return false;
  const auto known = worktrees_.find(folder);
  if (known != worktrees_.end() && known->second.sandbox == facts.sandbox.id) return true;
  if (!is_own_process(facts.process.pid) || liveness_of(facts.process) != Liveness::kRunning)
    return false;
  auto mounts = std::make_shared<const SandboxMounts>(facts.process.pid);
  if (mounts->inner_names(folder).empty()) return false;
  Worktree& worktree = worktrees_[folder];
  worktree.sandbox = facts.sandbox.id;
  worktree.mounts = std::move(mounts);
  return true;
}

bool WorktreeObserver::may_look() const {
  return !looking_ && !(clock_.steady() < rested_ && writes_.committer.is_rushed());
}

// One with a command that is running, or is still to be looked at, stays however many there are.
void WorktreeObserver::forget_idle_worktrees() {
  if (worktrees_.size() <= kWorktreesKept) return;
  std::multimap<Monotonic, std::string> idle;
  for (const auto& [folder, worktree] : worktrees_) {
    if (worktree.runs.is_idle()) idle.emplace(worktree.used, folder);
  }
  for (auto oldest = idle.begin(); idle.size() > kWorktreesKept; oldest = idle.erase(oldest))
    worktrees_.erase(oldest->second);
}

void WorktreeObserver::tick() {
  tick_posted_ = false;
  findings_.tick();
  if (!may_look()) return;
  forget_idle_worktrees();
  const Monotonic start = clock_.steady();
  auto next = worktrees_.end();
  for (auto one = worktrees_.begin(); one != worktrees_.end(); ++one) {
    const Worktree& worktree = one->second;
    if (worktree.next_look <= start &&
        (next == worktrees_.end() || worktree.next_look < next->second.next_look) &&
        (worktree.wants_look || worktree.runs.due_since()))
      next = one;
  }
  if (next == worktrees_.end()) return;
  Worktree& worktree = next->second;
  const Timestamp since = worktree.runs.due_since().value_or(Timestamp::max());
  worktree.runs.begin_look();
  worktree.wants_look = false;
  looking_ = true;
  worker_.run(
      [folder = next->first, repo = worktree.repo, since, memory = worktree.memory,
       mounts = worktree.mounts, &gate = writes_.gate,
       &config = writes_.config]() -> Result<WorktreeLook> {
        if (mounts)
          return look_at_shared_worktree(folder, repo, since, *mounts, config.exclusion, memory);
        const auto is_excluded = [&](const Path& below) {
          return gate.excludes({.cwd = below}, {});
        };
        return look_at_worktree(folder, since, is_excluded, *memory);
      },
      [this, next, start](const Result<WorktreeLook>& look) {
        looking_ = false;
        Worktree& seen = next->second;
        const Monotonic now = clock_.steady();
        rested_ = now + Committer::kRestInRush * (now - start);
        const bool is_there = look && look.value().has_repository;
        seen.next_look = now + (is_there ? 2 * (now - start) : std::chrono::seconds(1));
        if (!look && flag_at(look.error().details, "timed_out")) {
          hung_sandboxes_.insert(seen.sandbox);
          seen.memory = std::make_shared<WorktreeMemory>();
        }
        WorktreeLook found = look ? look.value() : WorktreeLook{.partial = seen.sandbox != 0};
        share_with_neighbours(next->first, found);
        record(next->first, seen, seen.runs.attribute(found));
        tick();
      });
}

// One agent may work in a submodule, and another in the repository around it.
void WorktreeObserver::share_with_neighbours(const std::string& folder, WorktreeLook& look) const {
  for (const auto& [other, worktree] : worktrees_) {
    const std::string top = other + '/';
    if (!other.starts_with(folder + '/') && !folder.starts_with(top)) continue;
    // An outer look leaves out a linked worktree, so no outer command is taken to work in one.
    if (folder.starts_with(top) && worktrees_.at(folder).repo == worktree.repo) continue;
    const ChangeAttribution& runs = worktree.runs;
    const auto is_within = [&](const std::string& path) {
      return (Path(folder) / path).native().starts_with(top);
    };
    std::erase_if(look.changes, [&](const WorktreeLook::Change& change) {
      const std::string& path = change.file.path;
      return is_within(path) &&
             runs.used_tool_on((Path(folder) / path).native().substr(top.size()), change.time);
    });
    for (WorktreeLook::Change& change : look.changes)
      change.is_contested |=
          is_within(change.file.path) && runs.ran_command(change.time, change.time);
    for (WorktreeLook::Commit& commit : look.commits)
      commit.is_contested |= is_within(commit.folder) && runs.ran_command(commit.from, commit.to);
  }
}

void WorktreeObserver::record(const std::string& folder, const Worktree& worktree,
                              std::vector<Draft> drafts) {
  const EventOrigin origin{folder, folder, GitFacts{worktree.repo, {}, folder}};
  for (Draft& draft : drafts) {
    draft.occurred_at = std::min(*draft.occurred_at, writes_.committer.latest_believable_date());
    writes_.gate.pass_found(draft, origin);
  }
  std::erase_if(drafts, [](const Draft& draft) {
    const auto* change = std::get_if<events::FilesChanged>(&draft.body);
    return change && change->files.empty() && !change->partial && !change->history_unread;
  });
  findings_.add(std::move(drafts));
}

}  // namespace rollcall
