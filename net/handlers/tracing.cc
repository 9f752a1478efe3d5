#include "net/handlers/tracing.h"

#include <ranges>

#include "core/base/deadline.h"
#include "core/base/text.h"
#include "core/os/workplace.h"
#include "net/repository/commit_work.h"

namespace rollcall {
namespace {

using history::Blame;
using history::Blamed;
using history::Inference;

// Each walk through commits takes this many, and then more while there is time.
constexpr size_t kStepsAlwaysTaken = 100;
constexpr Duration kTimeForGit(40);
constexpr size_t kCommitsConsidered = 5000;
constexpr size_t kMovesConsidered = 100;
constexpr size_t kLargestFileRead = 1 << 20;
constexpr size_t kFormerNames = 20;
constexpr size_t kFilesAskedAbout = 50;  // Of one commit.
constexpr std::chrono::hours kClocksDiffer(24);
constexpr std::chrono::seconds kLateChanges(5);  // A command's changes have the time of its last.

std::optional<std::string> blob_in(const git_commit* commit, const std::string& path) {
  return git::blob_at(git::tree_of(commit).get(), path);
}

// One question, about one repository.
class Tracer {
 public:
  Tracer(const history::IndexReader& index, const git::Repository& repository,
         const GitFacts& place, size_t limit, Blame& blame)
      : index_(index), repository_(repository), place_(place), limit_(limit), blame_(blame) {
    find_roots();
  }

  // `path` is from the top of the worktree.
  void follow_file(const std::string& path) {
    add_changes(path, {}, std::nullopt);
    names_.insert(path);
    follow_renames_in_reflog(path);
    git::Owned<git_commit> commit = repository_.commit_named("HEAD");
    if (!commit) return;
    std::string name = name_in(*commit, path);
    if (name != path) add_former_name(name, Timestamp::max());
    if (!blob_in(commit.get(), name)) return;
    for (size_t step = 0; commit && may_go_on(step, repository_.made_by(*commit));) {
      git::Owned<git_commit> parent = git::first_parent_of(*commit);
      if (!blob_in(parent.get(), name)) name = name_before(*commit, name);
      if (name.empty()) return;
      commit = std::move(parent);
      ++step;
    }
  }

  // `blame_` has those who made this very commit.
  void follow_commit(const git_commit& commit) {
    git::CommitWork work(repository_, commit);
    const std::vector<Blamed> makers = std::exchange(blame_.changes, {});
    std::vector<std::pair<history::KnownCommit, git::CommitWork::Paths>> sources;
    for_each_source(commit, work,
                    [&](const history::KnownCommit& source, const git::CommitWork::Paths& paths) {
                      sources.emplace_back(source, paths);
                    });
    // One that only squashed the work of others is not its author, so the earliest come first.
    std::set<std::string> explained;
    for (const auto& [source, paths] : sources | std::views::reverse) {
      Blamed change = history::blamed_at(index_, source.seq);
      change.inferred = paths.empty() ? Inference::kSameSubject : Inference::kSameLines;
      const bool is_copy =
          !paths.empty() &&
          (work.is_explained() || !work.explain_by(*repository_.commit_with_id(source.id)));
      if (!is_copy || has_written(change.instance_id, commit, work)) keep(std::move(change));
      for (const auto& [path, former] : paths) explained.insert(path);
    }
    bool has_author = work.is_explained();
    for (Blamed maker : makers) {
      const bool is_author = work.files().empty() || has_written(maker.instance_id, commit, work);
      if (!is_author) {
        maker.certain = false;
        maker.doubt = history::Doubt::kOnlyCommitted;
      }
      if (is_author || !work.is_explained()) keep(std::move(maker));
      has_author |= is_author;
    }
    if (has_author) return;
    // The work lay uncommitted before this, or before the commits that it was made from.
    add_uncommitted(commit, work, explained);
    for_each_in_reflog([&](const git_commit& earlier) {
      const git::CommitWork::Paths paths = work.paths_shared_with(earlier);
      if (!paths.empty() &&
          history::makers_of(index_, git::hex_of(*git_commit_id(&earlier)), 1).empty())
        add_uncommitted(earlier, git::CommitWork(repository_, earlier), explained);
    });
  }

 private:
  // A folder that is gone, and was at a commit that is here, is where this repository was.
  void find_roots() {
    for (Path folder = place_.repo; folder.has_relative_path(); folder = folder.parent_path())
      roots_.push_back(folder);
    if (place_.worktree != place_.repo) roots_.emplace_back(place_.worktree);
    for (const history::KnownRoot& root : history::known_roots(index_)) {
      const bool is_here = std::ranges::count(roots_, root.folder) > 0;
      const bool has_moved = !is_here && !is_present(root.folder / ".git") &&
                             (repository_.commit_with_id(root.last_commit) ||
                              repository_.commit_with_id(root.first_commit));
      if (has_moved) former_roots_.push_back(root.folder);
      if (is_here || has_moved)
        first_agent_ = std::min(first_agent_.value_or(root.since), root.since);
    }
    roots_.insert(roots_.end(), former_roots_.begin(), former_roots_.end());
  }

  // Nothing before the first agent matters.
  bool may_go_on(size_t step, Timestamp reached) {
    if (first_agent_ && reached < *first_agent_ - kClocksDiffer) return false;
    if (step < kStepsAlwaysTaken || !has_passed(deadline_)) return true;
    blame_.looked_back_to = std::max(blame_.looked_back_to.value_or(reached), reached);
    return false;
  }

  Blame changes_to(const std::vector<Path>& roots, const std::string& path,
                   const history::Window& window) const {
    std::vector<Path> names;
    names.reserve(roots.size());
    for (const Path& root : roots) names.push_back(root / path);
    return history::blame_file(index_, names, window, limit_);
  }

  void add_changes(const std::string& path, const history::Window& window,
                   std::optional<Inference> inferred) {
    const auto add = [&](const std::vector<Path>& roots, std::optional<Inference> how) {
      for (Blamed& change : changes_to(roots, path, window).changes) {
        change.inferred = how;
        change.path = how == Inference::kMoved ? (roots[0] / path).string() : path;
        keep(std::move(change));
      }
    };
    if (inferred) add({place_.repo, place_.worktree}, inferred);
    for (const Path& root : former_roots_) add({root}, Inference::kMoved);
  }

  std::vector<Path> roots_of_files() const {
    std::vector<Path> roots = former_roots_;
    roots.insert(roots.end(), {place_.repo, place_.worktree});
    return roots;
  }

  static std::span<const git::CommitWork::File> first_files(const git::CommitWork& work) {
    return std::span(work.files()).first(std::min(work.files().size(), kFilesAskedAbout));
  }

  bool has_written(const InstanceId& conversation, const git_commit& commit,
                   const git::CommitWork& work) const {
    const history::Window before{Timestamp::min(), repository_.made_by(commit) + kLateChanges};
    return std::ranges::any_of(first_files(work), [&](const git::CommitWork::File& file) {
      return std::ranges::any_of(
          changes_to(roots_of_files(), file.path, before).changes, [&](const Blamed& change) {
            return change.instance_id == conversation && change.how != history::How::kCommit &&
                   change.doubt != history::Doubt::kOldContent;
          });
    });
  }

  void keep(Blamed change) {
    if (std::ranges::count(blame_.changes, change.seq, &Blamed::seq) == 0)
      blame_.changes.push_back(std::move(change));
  }

  // A later file of that name is another file.
  void add_former_name(const std::string& path, Timestamp until) {
    if (names_.size() > kFormerNames || !names_.insert(path).second) return;
    add_changes(path, {Timestamp::min(), until}, Inference::kRenamed);
  }

  // Its name in the commit, if `git mv` has been used since.
  std::string name_in(const git_commit& commit, const std::string& path) const {
    const git::Owned<git_tree> tree = git::tree_of(&commit);
    if (git::blob_at(tree.get(), path)) return path;
    const auto staged = git::made(git_diff_free, git_diff_tree_to_index, repository_.get(),
                                  tree.get(), nullptr, nullptr);
    return staged ? git::former_path_in(*staged, path).value_or(path) : path;
  }

  // The commit added the file. Empty if that is its beginning.
  std::string name_before(const git_commit& commit, const std::string& path) {
    const Timestamp until = repository_.made_by(commit) + Duration(1);
    const git::Owned<git_diff> diff = repository_.diff_of(commit);
    if (const auto former = diff ? git::former_path_in(*diff, path) : std::nullopt) {
      add_former_name(*former, until);
      return *former;
    }
    // It may have had another name on a branch that was squashed or merged.
    git::CommitWork work(repository_, commit);
    for_each_source(commit, work,
                    [&](const history::KnownCommit&, const git::CommitWork::Paths& paths) {
                      if (paths.contains(path)) add_former_name(paths.at(path), until);
                    });
    for_each_in_reflog([&](const git_commit& earlier) {
      const git::CommitWork::Paths paths = work.paths_shared_with(earlier);
      if (paths.contains(path)) add_former_name(paths.at(path), until);
    });
    return {};
  }

  template <class Visit>
  void for_each_in_reflog(Visit visit) const {
    for (const git::Move& move : moves_) {
      if (move.kind != git::Move::Kind::kMade) continue;
      if (const auto commit = repository_.commit_with_id(move.to)) visit(*commit);
    }
  }

  // Those on a branch that has been squashed are in no history.
  void follow_renames_in_reflog(const std::string& path) {
    std::string name = path;
    for_each_in_reflog([&](const git_commit& commit) {
      if (!blob_in(&commit, name) || blob_in(git::first_parent_of(commit).get(), name)) return;
      const git::Owned<git_diff> diff = repository_.diff_of(commit);
      name = diff ? git::former_path_in(*diff, name).value_or(name) : name;
      add_former_name(name, repository_.made_by(commit) + Duration(1));
    });
  }

  // Agents' commits whose work is in this one. For one that is known only by its subject, there are
  // no paths.
  template <class Visit>
  void for_each_source(const git_commit& commit, git::CommitWork& work, Visit visit) {
    const std::string subject = git::subject_of(commit);
    const std::string id = git::hex_of(*git_commit_id(&commit));
    size_t step = 0;
    for (const history::KnownCommit& known : history::commits_from(
             index_, roots_, repository_.made_by(commit) + kClocksDiffer, kCommitsConsidered)) {
      if (!may_go_on(step++, known.time)) return;
      if (id.starts_with(known.id)) continue;
      if (const auto source = repository_.commit_with_id(known.id)) {
        const git::CommitWork::Paths paths = work.paths_shared_with(*source);
        if (!paths.empty() || work.is_remake_of(*source)) visit(known, paths);
      } else if (is_same_by_name(known, subject, work)) {
        visit(known, {});
      }
    }
  }

  bool is_same_by_name(const history::KnownCommit& known, const std::string& subject,
                       const git::CommitWork& work) const {
    const history::Stored stored = index_.at(known.seq);
    const auto& made = *stored.event.as<events::Committed>();
    const auto is_here = [&](const events::File& file) {
      return std::ranges::count(work.files(), file.path, &git::CommitWork::File::former_path) > 0;
    };
    return !subject.empty() && made.subject == subject &&
           (made.files.empty() || std::ranges::any_of(made.files, is_here));
  }

  // When the file was last committed before this commit, as far as there is time to look.
  Timestamp last_committed_before(const git_commit& commit, const std::string& path) {
    git::Owned<git_commit> one = git::first_parent_of(commit);
    const std::optional<std::string> blob = blob_in(one.get(), path);
    for (size_t step = 0; blob; ++step) {
      const Timestamp time = repository_.made_by(*one);
      one = git::first_parent_of(*one);
      if (blob_in(one.get(), path) != blob || !may_go_on(step, time)) return time;
    }
    return Timestamp::min();
  }

  // The same on any branch that this worktree has had.
  Timestamp last_committed_here(const std::string& path, Timestamp before) const {
    Timestamp last = Timestamp::min();
    for_each_in_reflog([&](const git_commit& commit) {
      const Timestamp time = repository_.made_by(commit);
      if (time > last && time < before &&
          blob_in(&commit, path) != blob_in(git::first_parent_of(commit).get(), path))
        last = time;
    });
    return last;
  }

  // Whether it was made in another worktree, whose file does not have what was committed.
  bool is_of_other_work(const Blamed& change, const std::string& path,
                        const git::CommitWork::File& file) const {
    const std::optional<history::Subject> doer = index_.subject(
        (change.subagent_id.empty() ? change.instance_id : change.subagent_id).text());
    if (!doer || doer->worktree.empty() || doer->worktree == place_.worktree) return false;
    const Path there = Path(doer->worktree) / path;
    if (std::error_code absent; std::filesystem::file_size(there, absent) > kLargestFileRead)
      return false;
    const Result<std::string> text = read_file(there);
    return text && !file.is_mostly_in(text.value());
  }

  // Who changed its files since they were last committed, and did not commit that themselves.
  void add_uncommitted(const git_commit& commit, const git::CommitWork& work,
                       const std::set<std::string>& explained) {
    const Timestamp until = repository_.made_by(commit);
    for (const git::CommitWork::File& file : first_files(work)) {
      if (explained.contains(file.path) || (file.added.empty() && file.removed.empty())) continue;
      for (const std::string& path : std::set{file.path, file.former_path}) {
        std::vector<Blamed> changes =
            changes_to(roots_of_files(), path, {Timestamp::min(), until + Duration(1)}).changes;
        if (changes.empty()) continue;
        const Timestamp since = std::max(last_committed_before(commit, file.former_path),
                                         last_committed_here(path, until));
        std::ranges::sort(changes, std::greater(), &Blamed::time);
        std::set<InstanceId> committers;
        for (Blamed& change : changes) {
          if (change.how == history::How::kCommit) committers.insert(change.instance_id);
          if (change.time <= since || change.doubt == history::Doubt::kOldContent ||
              committers.contains(change.instance_id) || is_of_other_work(change, path, file))
            continue;
          change.certain = false;
          change.doubt = change.doubt.value_or(history::Doubt::kUncommitted);
          change.inferred = Inference::kChangedBefore;
          change.path = path;
          keep(std::move(change));
        }
      }
    }
  }

  const history::IndexReader& index_;
  const git::Repository& repository_;
  const GitFacts& place_;
  const size_t limit_;
  Blame& blame_;
  const Deadline deadline_ = deadline_in(kTimeForGit);
  const std::vector<git::Move> moves_ = repository_.latest_moves(kMovesConsidered);
  std::vector<Path> roots_;  // From which an agent may have committed here.
  std::vector<Path> former_roots_;
  std::optional<Timestamp> first_agent_;
  std::set<std::string> names_;
};

// Nothing outside a repository, or in one whose history cannot be read, which `blame` then says.
std::optional<git::Repository> repository_at(const GitFacts& place, Blame& blame) {
  if (place.worktree.empty()) return std::nullopt;
  std::optional<git::Repository> repository = git::Repository::open(place.worktree);
  if (repository && repository->has_readable_history()) return repository;
  blame.history_unread = true;
  return std::nullopt;
}

}  // namespace

Blame trace_file(const history::IndexReader& index, const Path& file, size_t limit) {
  std::error_code unreadable;
  const Path real = std::filesystem::weakly_canonical(file, unreadable);
  std::vector names = {file.lexically_normal()};
  if (unreadable) return history::blame_file(index, names, {}, limit);
  names.push_back(real);
  const GitFacts place = workplace_of(real.parent_path()).git;
  const Path path = real.lexically_relative(place.worktree);
  if (!place.repo.empty()) names.push_back(place.repo / path);
  Blame blame = history::blame_file(index, names, {}, limit);
  if (const auto repository = repository_at(place, blame))
    Tracer(index, *repository, place, limit, blame).follow_file(path);
  return blame;
}

Result<std::string> commit_meant_by(const std::string& revision, const Path& folder) {
  Blame found;
  const auto repository =
      repository_at(folder.empty() ? GitFacts() : workplace_of(folder).git, found);
  if (const auto commit = repository ? repository->commit_named(revision)
                                     : git::Owned<git_commit>(nullptr, git_commit_free))
    return git::hex_of(*git_commit_id(commit.get()));
  std::string digits = ascii_lower(revision);
  if (digits.size() >= 4 && digits.find_first_not_of("0123456789abcdef") == std::string::npos)
    return digits;
  if (folder.empty())
    return invalid("'commit' must be 4 or more hex digits of its id").with("field", "commit");
  if (found.history_unread)
    return invalid(
               "This repository's format cannot be read, so its commits are not known. Name a file")
        .with("field", "commit");
  return invalid("There is no commit here for {} to mean", revision).with("field", "commit");
}

Blame trace_commit(const history::IndexReader& index, const std::string& commit, const Path& folder,
                   size_t limit) {
  Blame blame{history::makers_of(index, commit, limit)};
  const GitFacts place = folder.empty() ? GitFacts() : workplace_of(folder).git;
  const auto repository = repository_at(place, blame);
  if (!repository) return blame;
  if (const auto found = repository->commit_with_id(commit))
    Tracer(index, *repository, place, limit, blame).follow_commit(*found);
  return blame;
}

}  // namespace rollcall
