#include "net/observers/worktree_look.h"

#include <deque>
#include <ranges>

#include <dirent.h>
#include <fcntl.h>

#include "core/base/deadline.h"
#include "core/base/text.h"
#include "core/os/confinement.h"
#include "net/repository/repository.h"

namespace rollcall {
namespace {

using git::changed_at;
using Content = WorktreeLook::Content;

constexpr size_t kEntriesSeen = 50'000;
constexpr Duration kLongestLook(1000);
constexpr size_t kMovesSeen = 50;
constexpr size_t kFilesOfACommit = 200;
// Of those that changed last, which is where uncommitted work is.
constexpr size_t kContentsKept = 200;
constexpr std::ptrdiff_t kLevelsToARepository = 2;
constexpr std::chrono::hours kDeletionsKept(1);

class WorktreeScan {
 public:
  WorktreeScan(const Path& root, Timestamp since, const IsExcluded& is_excluded,
               std::span<const Path> hidden = {})
      : root_(root), since_(since), is_excluded_(is_excluded), hidden_(hidden) {}

  WorktreeLook run(WorktreeMemory& memory) && {
    // The top first, so that one vast folder hides as little as it can.
    for (enter({}, nullptr); !folders_.empty() && !look_.partial; folders_.pop_front())
      list(folders_.front());
    look_.has_repository = !checkouts_.empty();
    if (!look_.has_repository) return {.history_unread = look_.history_unread};
    find_changes(memory.contents);
    std::vector<std::string> paths;
    paths.reserve(files_.size());
    for (Place& file : files_) paths.push_back(std::move(file.path));
    std::ranges::sort(paths);
    if (memory.files && !look_.partial) find_deletions(*memory.files, paths, memory.deleted);
    memory.files = look_.partial ? std::nullopt : std::optional(std::move(paths));
    return std::move(look_);
  }

 private:
  // The repository at the top, or one below it.
  struct Checkout {
    std::string folder;  // Empty, or with a slash at its end.
    git::Repository repository;
    bool has_moved = false;         // To work that was there before, since `since_`.
    bool has_met_conflict = false;  // Since then too. Its marks are nobody's work.

    Content content_of(bool is_old) const {
      if (has_met_conflict || (has_moved && is_old)) return Content::kCarriedOver;
      return is_old ? Content::kOld : Content::kNew;
    }
    bool ignores(const std::string& path) const {
      return repository.ignores(path.substr(folder.size()));
    }
  };
  struct Place {
    std::string path;
    const Checkout* checkout = nullptr;  // Null for a folder that no repository has.
    Timestamp changed;
  };

  void enter(std::string folder, const Checkout* outer) {
    if (!is_present(root_ / folder / ".git")) {
      const bool is_wanted =
          outer ? !outer->ignores(folder) : std::ranges::count(folder, '/') < kLevelsToARepository;
      if (is_wanted) folders_.push_back({std::move(folder), outer});
      return;
    }
    if (!folder.empty() && is_excluded_(root_ / folder)) return;
    std::optional<git::Repository> repository = git::Repository::open(root_ / folder);
    // A worktree that is kept inside another is some other agent's place.
    if (repository && !folder.empty() && git_repository_is_worktree(repository->get()) != 0) return;
    const bool is_readable = repository && repository->has_readable_history();
    look_.history_unread |= !is_readable;
    if (!repository) return;
    Checkout& checkout = checkouts_.emplace_back(Checkout{folder, std::move(*repository)});
    if (is_readable) find_commits(checkout);
    const Path git_folder = git_repository_path(checkout.repository.get());
    for (const char* note : {"REBASE_HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD"})
      checkout.has_met_conflict |= changed_at(git_folder / note) >= since_;
    folders_.push_back({std::move(folder), &checkout});
  }

  void list(const Place& folder) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir((root_ / folder.path).c_str()),
                                                      closedir);
    if (!listing) return;
    while (const dirent* entry = readdir(listing.get())) {
      look_.partial = ++entries_ > kEntriesSeen || has_passed(deadline_);
      if (look_.partial) return;
      const std::string_view name = entry->d_name;
      struct stat facts{};
      if (name == "." || name == ".." || name == ".git" ||
          fstatat(dirfd(listing.get()), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
        continue;
      std::string path = folder.path + entry->d_name;
      if (!hidden_.empty() && std::ranges::count(hidden_, root_ / path) > 0) continue;
      if (S_ISDIR(facts.st_mode)) {
        enter(path + '/', folder.checkout);
      } else if (folder.checkout) {
        files_.push_back({std::move(path), folder.checkout, changed_at(facts)});
      }
    }
  }

  void find_changes(FileContents& contents) {
    std::ranges::sort(files_, std::greater(), &Place::changed);
    size_t read = 0;
    for (const auto& [path, checkout, changed] : files_) {
      const bool is_late = has_passed(deadline_);
      if (changed < since_ && (read >= kContentsKept || is_late)) break;
      if (checkout->ignores(path)) continue;
      ++read;
      const bool is_old = !is_late && contents.is_old(checkout->repository, root_ / path, changed);
      if (changed < since_) continue;
      look_.changes.push_back({{path, "edit"}, changed, checkout->content_of(is_old)});
    }
    contents.end_look();
    std::ranges::sort(
        look_.changes, {},
        [](const WorktreeLook::Change& change) -> const std::string& { return change.file.path; });
  }

  // The innermost.
  const Checkout* checkout_of(const std::string& path) const {
    for (const Checkout& checkout : checkouts_ | std::views::reverse) {
      if (path.starts_with(checkout.folder)) return &checkout;
    }
    return nullptr;
  }

  void find_deletions(const std::vector<std::string>& before,
                      const std::vector<std::string>& present,
                      std::map<std::string, Timestamp>& deleted) {
    for (WorktreeLook::Change& change : look_.changes) {
      if (!std::ranges::binary_search(before, change.file.path)) change.file.op = "write";
    }
    std::vector<std::string> gone;
    std::ranges::set_difference(before, present, std::back_inserter(gone));
    for (const std::string& path : gone) {
      look_.partial |= has_passed(deadline_);
      if (look_.partial) break;
      Path folder = root_ / path;
      const Checkout* checkout = checkout_of(path);
      if (changed_at(folder) || (checkout && checkout->ignores(path))) continue;
      while (!changed_at(folder)) folder = folder.parent_path();
      deleted[path] = changed_at(folder).value_or(Timestamp());
    }
    const auto now = std::chrono::system_clock::now();
    std::erase_if(deleted, [&](const auto& entry) {
      return now - entry.second > kDeletionsKept ||
             std::ranges::binary_search(present, entry.first);
    });
    for (const auto& [path, time] : deleted) {
      if (time < since_) continue;
      const Checkout* checkout = checkout_of(path);
      look_.changes.push_back(
          {{path, "delete"},
           time,
           checkout && checkout->has_moved ? Content::kCarriedOver : Content::kNew});
    }
  }

  // HEAD's reflog tells a commit that was made here from one that was fetched or checked out.
  void find_commits(Checkout& checkout) {
    const std::optional<Timestamp> last_move =
        changed_at(Path(git_repository_path(checkout.repository.get())) / "logs" / "HEAD");
    if (last_move < since_) return;
    const std::vector<git::Move> moves = checkout.repository.latest_moves(kMovesSeen);
    for (const git::Move& move : moves | std::views::reverse) {
      if (move.kind != git::Move::Kind::kSwitched) add_commit(checkout, move);
      if (move.kind != git::Move::Kind::kMade) {
        checkout.has_moved |= move.second + Duration(999) >= since_;
      } else if (checkout.repository.written_at(move.to) < since_) {
        checkout.has_moved = false;  // That was earlier in the same second.
      }
    }
  }

  void add_commit(const Checkout& checkout, const git::Move& move) {
    WorktreeLook::Commit found{.folder = checkout.folder};
    const std::optional<Timestamp> written = checkout.repository.written_at(move.to);
    found.from = written.value_or(move.second);
    found.to = written.value_or(found.from + Duration(999));
    if (found.to < since_) return;
    const auto commit = checkout.repository.commit_with_id(move.to);
    if (!commit) return;
    found.event.commit = git::hex_of(move.to);
    found.event.subject = git::subject_of(*commit);
    found.event.rewritten = move.kind == git::Move::Kind::kRemade;
    const auto head = git::made(git_reference_free, git_repository_head, checkout.repository.get());
    if (head && git_reference_is_branch(head.get()))
      found.event.branch = git_reference_shorthand(head.get());
    if (git_commit_parentcount(commit.get()) < 2) add_files(checkout, *commit, found.event);
    look_.commits.push_back(std::move(found));
  }

  void add_files(const Checkout& checkout, const git_commit& commit,
                 events::Committed& event) const {
    event.partial = has_passed(deadline_);
    if (event.partial) return;
    const auto diff = checkout.repository.diff_of(commit);
    const size_t count = diff ? git_diff_num_deltas(diff.get()) : 0;
    event.partial = count > kFilesOfACommit;
    for (size_t i = 0; i < std::min(count, kFilesOfACommit); ++i) {
      const git_diff_delta& delta = *git_diff_get_delta(diff.get(), i);
      event.files.push_back(
          {checkout.folder + delta.new_file.path, delta.status == GIT_DELTA_ADDED     ? "write"
                                                  : delta.status == GIT_DELTA_DELETED ? "delete"
                                                                                      : "edit"});
    }
  }

  const Path& root_;
  const Timestamp since_;
  const IsExcluded& is_excluded_;
  const std::span<const Path> hidden_;
  const Deadline deadline_ = deadline_in(kLongestLook);
  std::deque<Checkout> checkouts_;  // An outer one comes before those in it.
  std::deque<Place> folders_;
  std::vector<Place> files_;
  size_t entries_ = 0;
  WorktreeLook look_;
};

}  // namespace

WorktreeLook look_at_worktree(const Path& folder, Timestamp since, const IsExcluded& is_excluded,
                              WorktreeMemory& memory) {
  return WorktreeScan(folder, since, is_excluded).run(memory);
}

Result<WorktreeLook> look_at_shared_worktree(const Path& folder, const Path& repo, Timestamp since,
                                             const SandboxMounts& mounts,
                                             const Exclusion& exclusion,
                                             const std::shared_ptr<WorktreeMemory>& memory) {
  Bounds bounds{.files = git::files_of_settings()};
  for (const Path& place : {folder, repo}) {
    if (place.empty()) continue;
    bounds.folders.push_back(place);
    std::ranges::move(mounts.hidden_in(place), std::back_inserter(bounds.hidden));
  }
  const auto look = std::make_shared<WorktreeLook>();
  TRY(run_confined(bounds, 3 * kLongestLook, [=] {
    const IsExcluded is_excluded = [&](const Path& below) { return exclusion.covers(below); };
    *look = WorktreeScan(folder, since, is_excluded, bounds.hidden).run(*memory);
  }));
  return std::move(*look);
}

Duration grain_of_file_times() {
  timespec grain{};
  clock_getres(CLOCK_REALTIME_COARSE, &grain);
  return std::chrono::ceil<Duration>(std::chrono::nanoseconds(grain.tv_nsec));
}

}  // namespace rollcall
