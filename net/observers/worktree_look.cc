#include "net/observers/worktree_look.h"

#include <deque>

#include <dirent.h>
#include <fcntl.h>
#include <git2.h>
#include <sys/stat.h>

#include "core/base/deadline.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kEntriesSeen = 50'000;
constexpr Duration kLongestLook(1000);
constexpr size_t kCommitsSeen = 50;
constexpr size_t kFilesOfACommit = 200;
constexpr std::chrono::hours kDeletionsKept(1);

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Null if libgit2 refuses.
template <class T, class Make, class... Arguments>
Owned<T> made(void (*release)(T*), Make make, Arguments... arguments) {
  T* thing = nullptr;
  make(&thing, arguments...);
  return {thing, release};
}

// Unlike its modified time, this also moves when a file is renamed or unpacked.
Timestamp changed_at(const struct stat& facts) {
  return Timestamp(Duration(facts.st_ctim.tv_sec * 1000 + facts.st_ctim.tv_nsec / 1'000'000));
}

std::optional<Timestamp> changed_at(const Path& path) {
  struct stat facts{};
  return lstat(path.c_str(), &facts) == 0 ? std::optional(changed_at(facts)) : std::nullopt;
}

class WorktreeScan {
 public:
  WorktreeScan(git_repository* repository, const Path& root, Timestamp since)
      : repository_(repository), root_(root), since_(since) {}

  WorktreeLook run(WorktreeMemory& memory) && {
    find_commits();
    // The top first, so that one vast folder hides as little as it can.
    for (folders_.emplace_back(); !folders_.empty() && !look_.partial; folders_.pop_front())
      list(folders_.front());
    std::ranges::sort(files_);
    if (memory.files && !look_.partial) find_deletions(*memory.files, memory.deleted);
    memory.files = look_.partial ? std::nullopt : std::optional(std::move(files_));
    return std::move(look_);
  }

 private:
  bool is_ignored(const std::string& path) const {
    int ignored = 0;
    git_ignore_path_is_ignored(&ignored, repository_, path.c_str());
    return ignored != 0;
  }

  void list(const std::string& folder) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir((root_ / folder).c_str()), closedir);
    // Another repository's files are not this one's.
    if (!listing || (!folder.empty() && faccessat(dirfd(listing.get()), ".git", F_OK, 0) == 0))
      return;
    while (const dirent* entry = readdir(listing.get())) {
      look_.partial = ++entries_ > kEntriesSeen || has_passed(deadline_);
      if (look_.partial) return;
      const std::string_view name = entry->d_name;
      struct stat facts{};
      if (name == "." || name == ".." || name == ".git" ||
          fstatat(dirfd(listing.get()), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
        continue;
      std::string path = folder + entry->d_name;
      if (S_ISDIR(facts.st_mode)) {
        path += '/';
        if (!is_ignored(path)) folders_.push_back(std::move(path));
        continue;
      }
      if (changed_at(facts) >= since_ && !is_ignored(path))
        look_.changes.push_back({{path, "edit"}, changed_at(facts)});
      files_.push_back(std::move(path));
    }
  }

  void find_deletions(const std::vector<std::string>& before,
                      std::map<std::string, Timestamp>& deleted) {
    for (WorktreeLook::Change& change : look_.changes) {
      if (!std::ranges::binary_search(before, change.file.path)) change.file.op = "write";
    }
    std::vector<std::string> gone;
    std::ranges::set_difference(before, files_, std::back_inserter(gone));
    for (const std::string& path : gone) {
      look_.partial |= has_passed(deadline_);
      if (look_.partial) break;
      Path folder = root_ / path;
      if (changed_at(folder) || is_ignored(path)) continue;
      while (!changed_at(folder)) folder = folder.parent_path();
      deleted[path] = changed_at(folder).value_or(Timestamp());
    }
    const auto now = std::chrono::system_clock::now();
    std::erase_if(deleted, [&](const auto& entry) {
      return now - entry.second > kDeletionsKept || std::ranges::binary_search(files_, entry.first);
    });
    for (const auto& [path, time] : deleted) {
      if (time >= since_) look_.changes.push_back({{path, "delete"}, time});
    }
  }

  // HEAD's reflog tells a commit that was made here from one that was fetched or checked out.
  void find_commits() {
    const auto log = made(git_reflog_free, git_reflog_read, repository_, "HEAD");
    for (size_t i = 0; log && i < std::min(git_reflog_entrycount(log.get()), kCommitsSeen); ++i) {
      const git_reflog_entry* entry = git_reflog_entry_byindex(log.get(), i);
      const std::string_view why =
          git_reflog_entry_message(entry) ? git_reflog_entry_message(entry) : "";
      const std::string_view how = why.substr(0, why.find(':'));
      const auto says = [](std::string_view text, std::string_view part) {
        return text.find(part) != std::string_view::npos;
      };
      if (how.starts_with("commit") || how == "cherry-pick" || how == "revert" || how == "am" ||
          says(why, ": Merge made") ||
          (how.ends_with(')') && !says(how, "(start)") && !says(how, "(finish)") &&
           !says(how, "(abort)")))
        add_commit(*git_reflog_entry_id_new(entry), git_reflog_entry_committer(entry)->when.time);
    }
    std::ranges::reverse(look_.commits);
  }

  void add_commit(const git_oid& id, int64_t seconds) {
    WorktreeLook::Commit found;
    const std::string& hex = found.event.commit = git_oid_tostr_s(&id);
    // The reflog has only whole seconds, which a script may have set.
    const auto written = changed_at(Path(git_repository_commondir(repository_)) / "objects" /
                                    hex.substr(0, 2) / hex.substr(2));
    found.from = written.value_or(Timestamp(std::chrono::seconds(seconds)));
    found.to = written.value_or(found.from + Duration(999));
    if (found.to < since_) return;
    const auto commit = made(git_commit_free, git_commit_lookup, repository_, &id);
    if (!commit) return;
    if (const char* subject = git_commit_summary(commit.get())) found.event.subject = subject;
    const auto head = made(git_reference_free, git_repository_head, repository_);
    if (head && git_reference_is_branch(head.get()))
      found.event.branch = git_reference_shorthand(head.get());
    if (git_commit_parentcount(commit.get()) < 2) add_files(*commit, found.event);
    look_.commits.push_back(std::move(found));
  }

  void add_files(const git_commit& commit, events::Committed& event) const {
    event.partial = has_passed(deadline_);
    if (event.partial) return;
    const auto parent = made(git_commit_free, git_commit_parent, &commit, 0U);
    const auto before = parent ? made(git_tree_free, git_commit_tree, parent.get())
                               : Owned<git_tree>(nullptr, git_tree_free);
    const auto after = made(git_tree_free, git_commit_tree, &commit);
    const auto diff =
        made(git_diff_free, git_diff_tree_to_tree, repository_, before.get(), after.get(), nullptr);
    const size_t count = diff ? git_diff_num_deltas(diff.get()) : 0;
    event.partial = count > kFilesOfACommit;
    for (size_t i = 0; i < std::min(count, kFilesOfACommit); ++i) {
      const git_diff_delta& delta = *git_diff_get_delta(diff.get(), i);
      event.files.push_back({delta.new_file.path, delta.status == GIT_DELTA_ADDED     ? "write"
                                                  : delta.status == GIT_DELTA_DELETED ? "delete"
                                                                                      : "edit"});
    }
  }

  git_repository* const repository_;
  const Path& root_;
  const Timestamp since_;
  const Deadline deadline_ = deadline_in(kLongestLook);
  std::deque<std::string> folders_;
  std::vector<std::string> files_;
  size_t entries_ = 0;
  WorktreeLook look_;
};

}  // namespace

WorktreeLook look_at_worktree(const Path& worktree, Timestamp since, WorktreeMemory& memory) {
  if (!is_present(worktree / ".git")) return {};
  [[maybe_unused]] static const int started = git_libgit2_init();
  const auto repository = made(git_repository_free, git_repository_open, worktree.c_str());
  // Such as one in a format that libgit2 does not know.
  if (!repository) return {.partial = true};
  return WorktreeScan(repository.get(), worktree, since).run(memory);
}

Duration grain_of_file_times() {
  timespec grain{};
  clock_getres(CLOCK_REALTIME_COARSE, &grain);
  return std::chrono::ceil<Duration>(std::chrono::nanoseconds(grain.tv_nsec));
}

}  // namespace rollcall
