#include "core/os/workplace.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/redaction/redactor.h"

namespace rollcall {
namespace {

namespace fs = std::filesystem;

Path resolved(const Path& path) {
  std::error_code missing;
  const Path real = fs::canonical(path, missing);
  const Path normal = missing ? path.lexically_normal() : real;
  return normal.has_filename() ? normal : normal.parent_path();
}

// A worktree's or submodule's .git is a file that says where the real one is.
Path git_folder_of(const Path& worktree) {
  if (is_present(worktree / ".git/HEAD")) return worktree / ".git";
  const std::string pointer = read_trimmed(worktree / ".git");
  return pointer.starts_with("gitdir:")
             ? resolved(worktree / trim(std::string_view(pointer).substr(7)))
             : Path();
}

std::string commit_of(const Path& common, const std::string& ref) {
  std::string commit = read_trimmed(common / ref);
  if (!commit.empty()) return commit;
  const std::string packed = '\n' + read_trimmed(common / "packed-refs") + '\n';
  const size_t end = packed.find(' ' + ref + '\n');
  if (end == std::string::npos) return {};
  const size_t start = packed.rfind('\n', end) + 1;
  return packed.substr(start, end - start);
}

// The key's first value, in the sections whose heading starts so.
std::string first_setting(const std::string& config, std::string_view heading,
                          std::string_view key) {
  bool inside = false;
  for (const std::string& line : split(config, '\n')) {
    if (line.starts_with('[')) inside = line.starts_with(heading);
    const size_t equals = line.find('=');
    if (!inside || ascii_lower(trim(std::string_view(line).substr(0, equals))) != key) continue;
    std::string value(trim(std::string_view(line).substr(equals + 1)));
    std::erase(value, '"');
    return value;
  }
  return {};
}

// The URL that origin fetches from, or else the first remote's, without credentials.
std::string remote_in(const std::string& config) {
  const std::string origin = first_setting(config, R"([remote "origin"])", "url");
  return without_credentials(origin.empty() ? first_setting(config, "[remote ", "url") : origin);
}

// What a linked worktree belongs to: a submodule's checkout, the folder around a .git or .bare, or
// else a bare repository.
Path main_checkout(const Path& common, const std::string& config) {
  const std::string named = first_setting(config, "[core]", "worktree");
  if (!named.empty()) return resolved(common / named);
  return common.filename().string().starts_with('.') ? common.parent_path() : common;
}

std::string project_named(const Path& folder) {
  std::string name = folder.filename();
  if (name.size() > 4 && name.ends_with(".git")) name.resize(name.size() - 4);
  name = shorten(trim(mend_utf8(name)), limits::kProjectChars);
  return name.empty() ? "project" : name;
}

Workplace read_repository(const Path& worktree, const Path& own) {
  const Path common = resolved(own / read_trimmed(own / "commondir"));
  const std::string config = read_trimmed(common / "config");
  const Path repo = common == own ? worktree : main_checkout(common, config);
  GitFacts git{repo, shorten(remote_in(config), 1024), worktree};
  std::string commit = read_trimmed(own / "HEAD");
  if (constexpr std::string_view kOnBranch = "ref: refs/heads/"; commit.starts_with(kOnBranch)) {
    const std::string branch = commit.substr(kOnBranch.size());
    if (branch != ".invalid") git.branch = shorten(branch, 256);  // What a reftable repository has.
    commit = commit_of(common, "refs/heads/" + branch);
  }
  if (commit.size() <= 64 &&
      std::ranges::all_of(commit, [](unsigned char c) { return std::isxdigit(c); }))
    git.commit = commit;
  return {project_named(repo), worktree, git};
}

}  // namespace

Workplace workplace_of(const Path& folder) {
  const Path start = resolved(folder);
  for (Path here = start; !here.empty(); here = here.parent_path()) {
    if (const Path own = git_folder_of(here); !own.empty()) return read_repository(here, own);
    if (here == here.root_path()) break;
  }
  return {project_named(start), start, {}};
}

}  // namespace rollcall
