#include "core/os/followed_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace rollcall {

std::string FollowedFile::read(const Path& path, size_t most, bool only_new) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return {};
  const auto seen = std::tuple(facts.st_ino, facts.st_size,
                               facts.st_mtim.tv_sec * 1'000'000'000 + facts.st_mtim.tv_nsec);
  if (seen == std::tie(inode_, size_, modified_ns_)) return {};
  if (!only_new || facts.st_ino != inode_ || facts.st_size < offset_) offset_ = 0;
  std::tie(inode_, size_, modified_ns_) = seen;

  const int64_t start = std::max(offset_, size_ - static_cast<int64_t>(most));
  std::string text(static_cast<size_t>(size_ - start), '\0');
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  text.resize(static_cast<size_t>(
      std::max<ssize_t>(pread(file.get(), text.data(), text.size(), start), 0)));
  const size_t whole = text.rfind('\n') + 1;
  const size_t torn = start > offset_ ? text.find('\n') + 1 : 0;
  if (whole > 0) offset_ = start + static_cast<int64_t>(whole);
  if (only_new) text.resize(whole);
  return text.erase(0, torn);
}

std::string FollowedFile::new_lines(const Path& path, size_t most) {
  return read(path, most, true);
}
std::string FollowedFile::if_changed(const Path& path, size_t most) {
  return read(path, most, false);
}

}  // namespace rollcall
