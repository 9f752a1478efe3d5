#include "net/observers/file_contents.h"

#include "net/repository/repository.h"

namespace rollcall {

bool FileContents::is_old(const git::Repository& repository, const Path& file, Timestamp changed) {
  constexpr off_t kLargestFile = 4 << 20;
  Reading& last = readings_[file.native()];
  last.is_wanted = true;
  if (last.changed == changed) return last.is_old;
  struct stat facts{};
  git_oid id{};
  if (lstat(file.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > kLargestFile ||
      git_odb_hashfile(&id, file.c_str(), GIT_OBJECT_BLOB) != 0) {
    last = {changed};
    return false;
  }
  // Every repository has an empty file somewhere.
  const bool git_had_it = facts.st_size > 0 && repository.has_object(id) &&
                          repository.written_at(id).value_or(Timestamp()) < changed;
  const std::string hash = git::hex_of(id);
  last = {changed, hash, git_had_it || hash == last.hash};
  return last.is_old;
}

void FileContents::end_look() {
  std::erase_if(readings_, [](const auto& entry) { return !entry.second.is_wanted; });
  for (auto& [file, reading] : readings_) reading.is_wanted = false;
}

}  // namespace rollcall
