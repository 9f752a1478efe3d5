#include "net/repository/repository.h"

#include <array>

namespace rollcall::git {
namespace {

bool start_libgit2() {
  git_libgit2_init();
#if LIBGIT2_VER_MAJOR > 1 || LIBGIT2_VER_MINOR >= 4
  // It refuses a repository with any of these, though they do not hinder what is read here.
  std::array extensions = {"worktreeconfig", "partialclone", "refstorage", "objectformat",
                           "relativeworktrees"};
  git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
#endif
  return true;
}

void start_libgit2_once() { [[maybe_unused]] static const bool started = start_libgit2(); }

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

std::optional<Repository> Repository::open(const Path& folder) {
  start_libgit2_once();
  Owned<git_repository> handle = made(git_repository_free, git_repository_open, folder.c_str());
  return handle ? std::optional(Repository(std::move(handle))) : std::nullopt;
}

bool Repository::has_readable_history() const {
  const auto config = made(git_config_free, git_repository_config_snapshot, get());
  const auto is = [&](const char* name, std::string_view value) {
    const char* found = nullptr;
    return git_config_get_string(&found, config.get(), name) == 0 && found == value;
  };
  return config && !is("extensions.refstorage", "reftable") &&
         !is("extensions.objectformat", "sha256");
}

bool Repository::ignores(const std::string& path) const {
  int ignored = 0;
  git_ignore_path_is_ignored(&ignored, get(), path.c_str());
  return ignored != 0;
}

Owned<git_commit> Repository::commit_named(const std::string& revision) const {
  const auto named = made(git_object_free, git_revparse_single, get(), revision.c_str());
  const auto peeled = named ? made(git_object_free, git_object_peel, named.get(), GIT_OBJECT_COMMIT)
                            : Owned<git_object>(nullptr, git_object_free);
  return peeled ? commit_with_id(*git_object_id(peeled.get()))
                : Owned<git_commit>(nullptr, git_commit_free);
}

Owned<git_commit> Repository::commit_with_id(std::string_view hex) const {
  git_oid id{};
  if (hex.empty() || git_oid_fromstrn(&id, hex.data(), hex.size()) != 0)
    return {nullptr, git_commit_free};
  return made(git_commit_free, git_commit_lookup_prefix, get(), &id, hex.size());
}

Owned<git_commit> Repository::commit_with_id(const git_oid& id) const {
  return made(git_commit_free, git_commit_lookup, get(), &id);
}

Owned<git_diff> Repository::diff_of(const git_commit& commit) const {
  constexpr git_off_t kLargestText = 1 << 20;
  git_diff_options options{};
  git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
  options.context_lines = 0;
  options.max_size = kLargestText;
  return made(git_diff_free, git_diff_tree_to_tree, get(),
              tree_of(first_parent_of(commit).get()).get(), tree_of(&commit).get(), &options);
}

Move::Kind Repository::kind_of(const git_reflog_entry& entry) const {
  const char* message = git_reflog_entry_message(&entry);
  const std::string_view why = message ? message : "";
  const std::string_view how = why.substr(0, why.find(':'));
  if (how == "commit (amend)") {
    const auto before = commit_with_id(*git_reflog_entry_id_old(&entry));
    const auto after = commit_with_id(*git_reflog_entry_id_new(&entry));
    const bool is_reworded =
        before && after &&
        git_oid_equal(git_commit_tree_id(before.get()), git_commit_tree_id(after.get())) != 0;
    return is_reworded ? Move::Kind::kRemade : Move::Kind::kMade;
  }
  if (how == "cherry-pick" || how == "commit (cherry-pick)") return Move::Kind::kRemade;
  if (how.starts_with("commit") || how == "revert" || how == "am" || contains(why, ": Merge made"))
    return Move::Kind::kMade;
  const bool is_step_of_rebase = how.ends_with(')') && !contains(how, "(start)") &&
                                 !contains(how, "(finish)") && !contains(how, "(abort)");
  return is_step_of_rebase ? Move::Kind::kRemade : Move::Kind::kSwitched;
}

std::vector<Move> Repository::latest_moves(size_t most) const {
  std::vector<Move> moves;
  const auto log = made(git_reflog_free, git_reflog_read, get(), "HEAD");
  for (size_t i = 0; log && i < std::min(git_reflog_entrycount(log.get()), most); ++i) {
    const git_reflog_entry& entry = *git_reflog_entry_byindex(log.get(), i);
    if (git_oid_equal(git_reflog_entry_id_old(&entry), git_reflog_entry_id_new(&entry)) != 0)
      continue;
    moves.push_back(
        {*git_reflog_entry_id_new(&entry), kind_of(entry),
         Timestamp(std::chrono::seconds(git_reflog_entry_committer(&entry)->when.time))});
  }
  return moves;
}

std::optional<Timestamp> Repository::written_at(const git_oid& id) const {
  const std::string hex = hex_of(id);
  return changed_at(Path(git_repository_commondir(get())) / "objects" / hex.substr(0, 2) /
                    hex.substr(2));
}

Timestamp Repository::made_by(const git_commit& commit) const {
  const Timestamp end_of_second =
      Timestamp(std::chrono::seconds(git_commit_time(&commit))) + Duration(999);
  return std::min(end_of_second, written_at(*git_commit_id(&commit)).value_or(end_of_second));
}

bool Repository::has_object(const git_oid& id) const {
  const auto objects = made(git_odb_free, git_repository_odb, get());
  return objects && git_odb_exists(objects.get(), &id) != 0;
}

std::vector<Path> files_of_settings() {
  start_libgit2_once();
  const Path home = variable("HOME");
  const std::string moved = variable("XDG_CONFIG_HOME");
  const Path own = (moved.empty() ? home / ".config" : Path(moved)) / "git";
  std::vector<Path> files = {"/etc/gitconfig", home / ".gitconfig", own / "config", own / "ignore",
                             own / "attributes"};
  const auto config = made(git_config_free, git_config_open_default);
  const auto named =
      config ? made(git_config_iterator_free, git_config_iterator_glob_new, config.get(),
                    R"(^(include.*\.path|core\.(excludes|attributes)file)$)")
             : Owned<git_config_iterator>(nullptr, git_config_iterator_free);
  for (git_config_entry* entry = nullptr; named && git_config_next(&entry, named.get()) == 0;) {
    const std::string path = entry->value ? entry->value : "";
    files.push_back(home / (path.starts_with("~/") ? path.substr(2) : path));
    files.push_back(own / path);
  }
  return files;
}

Owned<git_commit> first_parent_of(const git_commit& commit) {
  return made(git_commit_free, git_commit_parent, &commit, 0U);
}

Owned<git_tree> tree_of(const git_commit* commit) {
  if (!commit) return {nullptr, git_tree_free};
  return made(git_tree_free, git_commit_tree, commit);
}

std::optional<std::string> blob_at(const git_tree* tree, const std::string& path) {
  if (!tree) return std::nullopt;
  const auto entry = made(git_tree_entry_free, git_tree_entry_bypath, tree, path.c_str());
  return entry ? std::optional(hex_of(*git_tree_entry_id(entry.get()))) : std::nullopt;
}

void find_renames(git_diff& diff) {
  git_diff_find_options options{};
  git_diff_find_options_init(&options, GIT_DIFF_FIND_OPTIONS_VERSION);
  options.flags = GIT_DIFF_FIND_RENAMES;
  git_diff_find_similar(&diff, &options);
}

std::optional<std::string> former_path_in(git_diff& diff, const std::string& path) {
  find_renames(diff);
  for (size_t i = 0; i < git_diff_num_deltas(&diff); ++i) {
    const git_diff_delta& delta = *git_diff_get_delta(&diff, i);
    if (delta.status == GIT_DELTA_RENAMED && delta.new_file.path == path)
      return delta.old_file.path;
  }
  return std::nullopt;
}

std::string hex_of(const git_oid& id) { return git_oid_tostr_s(&id); }

std::string subject_of(const git_commit& commit) {
  // It only keeps its result in the commit.
  const char* subject = git_commit_summary(const_cast<git_commit*>(&commit));
  return subject ? subject : "";
}

Timestamp changed_at(const struct stat& facts) {
  return Timestamp(Duration(facts.st_ctim.tv_sec * 1000 + facts.st_ctim.tv_nsec / 1'000'000));
}

std::optional<Timestamp> changed_at(const Path& path) {
  struct stat facts{};
  return lstat(path.c_str(), &facts) == 0 ? std::optional(changed_at(facts)) : std::nullopt;
}

}  // namespace rollcall::git
