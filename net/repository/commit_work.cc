#include "net/repository/commit_work.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"

namespace rollcall::git {
namespace {

constexpr size_t kFilesCompared = 500;

// A blank line or a lone brace says nothing of who wrote it.
bool is_telling(std::string_view line) {
  return std::ranges::any_of(line,
                             [](unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0; });
}

CommitWork::File read_file(git_diff& diff, size_t number) {
  const git_diff_delta& delta = *git_diff_get_delta(&diff, number);
  CommitWork::File file{delta.new_file.path, delta.old_file.path};
  const std::hash<std::string_view> hash;
  const auto patch = made(git_patch_free, git_patch_from_diff, &diff, number);
  for (size_t hunk = 0; patch && hunk < git_patch_num_hunks(patch.get()); ++hunk) {
    const git_diff_line* line = nullptr;
    for (size_t i = 0; git_patch_get_line_in_hunk(&line, patch.get(), hunk, i) == 0; ++i) {
      const std::string_view text = trim({line->content, line->content_len});
      if (!is_telling(text)) continue;
      if (line->origin == GIT_DIFF_LINE_ADDITION) file.added.insert(hash(text));
      if (line->origin == GIT_DIFF_LINE_DELETION) file.removed.insert(~hash(text));
    }
  }
  // Such as a picture.
  if (file.added.empty() && file.removed.empty() &&
      git_oid_equal(&delta.old_file.id, &delta.new_file.id) == 0)
    file.added.insert(hash(hex_of(delta.new_file.id)));
  return file;
}

// What was added, since a squash hides the removal of lines that its own commits added.
const std::set<size_t>& lines_of(const CommitWork::File& file) {
  return file.added.empty() ? file.removed : file.added;
}

std::vector<size_t> common_lines(const CommitWork::File& source, const CommitWork::File& copy) {
  std::vector<size_t> common;
  std::ranges::copy_if(lines_of(source), std::back_inserter(common), [&](size_t line) {
    return copy.added.contains(line) || copy.removed.contains(line);
  });
  return common;
}

size_t files_in(const Owned<git_diff>& diff) {
  return diff ? std::min(git_diff_num_deltas(diff.get()), kFilesCompared) : 0;
}

}  // namespace

bool CommitWork::File::is_mostly_in(std::string_view text) const {
  std::set<size_t> missing = added;
  while (!text.empty()) missing.erase(std::hash<std::string_view>()(trim(take_line(text))));
  return 2 * missing.size() <= added.size();
}

CommitWork::CommitWork(const Repository& repository, const git_commit& commit)
    : repository_(repository), commit_(commit), tree_(tree_of(&commit)) {
  const Owned<git_diff> diff = repository.diff_of(commit);
  if (diff && files_in(diff) < kFilesCompared) find_renames(*diff);
  for (size_t i = 0; i < files_in(diff); ++i) files_.push_back(read_file(*diff, i));
}

// A path that is gone may have become any file that is new.
std::vector<CommitWork::File*> CommitWork::files_that_may_have(const std::string& path) {
  const bool is_gone = !blob_at(tree_.get(), path);
  std::vector<File*> found;
  for (File& file : files_) {
    if (file.path == path || file.former_path == path || (is_gone && file.removed.empty()))
      found.push_back(&file);
  }
  return found;
}

bool CommitWork::is_in_line_with(const git_commit& other) const {
  const git_oid* parent = git_commit_parent_id(&commit_, 0);
  const git_oid* id = git_commit_id(&other);
  const auto reaches = [&](const git_oid* later, const git_oid* earlier) {
    return git_oid_equal(later, earlier) != 0 ||
           git_graph_descendant_of(repository_.get(), later, earlier) == 1;
  };
  return reaches(id, git_commit_id(&commit_)) || (parent && reaches(parent, id));
}

CommitWork::Paths CommitWork::compare(const git_commit& other, bool explains) {
  const Owned<git_diff> diff = repository_.diff_of(other);
  std::vector<std::vector<File*>> places;
  places.reserve(files_in(diff));
  for (size_t i = 0; i < files_in(diff); ++i)
    places.push_back(files_that_may_have(git_diff_get_delta(diff.get(), i)->new_file.path));
  if (std::ranges::all_of(places, &std::vector<File*>::empty)) return {};

  Paths paths;
  std::vector<std::pair<File*, std::vector<size_t>>> shared;
  size_t all_lines = 0;
  size_t shared_lines = 0;
  for (size_t i = 0; i < places.size(); ++i) {
    const File source = read_file(*diff, i);
    all_lines += lines_of(source).size();
    if (places[i].empty()) continue;
    File* copy = std::ranges::max(
        places[i], {}, [&](const File* one) { return common_lines(source, *one).size(); });
    std::vector<size_t> common = common_lines(source, *copy);
    shared_lines += common.size();
    if (common.empty() || 2 * common.size() < lines_of(source).size()) continue;
    paths[copy->path] = source.path;
    shared.emplace_back(copy, std::move(common));
  }
  if (paths.empty() || 2 * shared_lines < all_lines || is_in_line_with(other)) return {};
  if (explains) {
    for (const auto& [file, lines] : shared) file->explained.insert(lines.begin(), lines.end());
  }
  return paths;
}

bool CommitWork::is_remake_of(const git_commit& other) const {
  return git_commit_author(&other)->when.time == git_commit_author(&commit_)->when.time &&
         subject_of(other) == subject_of(commit_) && !is_in_line_with(other);
}

size_t CommitWork::count_explained() const {
  size_t count = 0;
  for (const File& file : files_) count += file.explained.size();
  return count;
}

bool CommitWork::explain_by(const git_commit& other) {
  const size_t before = count_explained();
  compare(other, true);
  return count_explained() > before;
}

bool CommitWork::is_explained() const {
  size_t all = 0;
  size_t explained = 0;
  for (const File& file : files_) {
    all += lines_of(file).size();
    for (const size_t line : lines_of(file)) explained += file.explained.count(line);
  }
  return all > 0 && 10 * explained >= 9 * all;
}

}  // namespace rollcall::git
