#include "core/home/exclusion.h"

#include "core/base/text.h"
#include "core/os/workplace.h"

namespace rollcall {
namespace {

// Without the last slash, so that the root is empty.
std::string spelling_of(const Path& path) {
  std::string text = path.lexically_normal();
  if (text.ends_with('/')) text.pop_back();
  return text;
}

bool names_folder(std::string_view command, std::string_view folder) {
  for (size_t at = command.find(folder); at != std::string_view::npos;
       at = command.find(folder, at + 1)) {
    const unsigned char next =
        at + folder.size() < command.size() ? command[at + folder.size()] : ' ';
    if (!std::isalnum(next) && next != '-' && next != '_' && next != '.') return true;
  }
  return false;
}

}  // namespace

Result<Exclusion> Exclusion::of(const std::vector<std::string>& typed) {
  Exclusion exclusion;
  for (const std::string& entry : typed) {
    std::string folder(trim(entry));
    for (const std::string home : {"~", "$HOME", "${HOME}"}) {
      if (lies_within(folder, home) && !variable("HOME").empty())
        folder.replace(0, home.size(), variable("HOME"));
    }
    if (!folder.starts_with('/') || folder.find('*') != std::string::npos) {
      return invalid(
          "'exclude' has \"{}\", but takes whole folders that start with / or ~/, and no *", entry);
    }
    std::error_code unreadable;
    const Path real = std::filesystem::weakly_canonical(folder, unreadable);
    exclusion.folders_.push_back(spelling_of(folder));
    if (!unreadable && spelling_of(real) != spelling_of(folder))
      exclusion.folders_.push_back(spelling_of(real));
  }
  return exclusion;
}

Exclusion Exclusion::of_exactly(std::vector<std::string> folders) {
  Exclusion exclusion;
  exclusion.folders_ = std::move(folders);
  return exclusion;
}

bool Exclusion::covers(const Path& path, const GitFacts& git) const {
  if (folders_.empty()) return false;
  std::vector places = {spelling_of(path)};
  if (!git.repo.empty() && !git.worktree.empty() && lies_within(places[0], git.worktree))
    places.push_back(git.repo + places[0].substr(git.worktree.size()));
  return std::ranges::any_of(places, [&](const std::string& place) {
    return !place.empty() && std::ranges::any_of(folders_, std::bind_front(lies_within, place));
  });
}

bool Exclusion::is_named_in(std::string_view command) const {
  const std::string home = variable("HOME");
  return std::ranges::any_of(folders_, [&](const std::string& folder) {
    // That also finds it after ~ and $HOME.
    const bool in_home = folder.size() > home.size() && lies_within(folder, home);
    return names_folder(command, in_home ? folder.substr(home.size()) : folder);
  });
}

bool is_excluded_on_disk(const Exclusion& exclusion, const Path& path) {
  if (exclusion.empty() || path.empty()) return false;
  std::error_code unreadable;
  return exclusion.covers(path) ||
         exclusion.covers(std::filesystem::weakly_canonical(path, unreadable),
                          workplace_of(path).git);
}

Error excluded() {
  return fail(Code::kForbidden,
              "This folder is under `exclude` in rollcall's config.toml, so nothing from it is "
              "recorded")
      .with("excluded", true);
}

}  // namespace rollcall
