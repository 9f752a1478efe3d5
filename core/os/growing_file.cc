#include "core/os/growing_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/os/clock.h"

namespace rollcall {

std::optional<FileStamp> stamp_of(const Path& file) {
  struct stat facts{};
  if (stat(file.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  return FileStamp{facts.st_ino, facts.st_size, time_of(facts.st_mtim)};
}

Status read_pieces(const Path& file, int64_t& offset,
                   const std::function<bool(std::string_view)>& take) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!opened) return system_failure("open it");
  thread_local std::string piece(256 * limits::kKiB, '\0');
  while (true) {
    const ssize_t count = pread(opened.get(), piece.data(), piece.size(), offset);
    if (count < 0) return system_failure("read it");
    offset += count;
    if (count == 0 || !take({piece.data(), static_cast<size_t>(count)})) return ok();
  }
}

void RecordSplitter::feed(std::string_view bytes) {
  for (size_t end = 0; by_line_ && (end = bytes.find('\n')) != std::string_view::npos;
       bytes.remove_prefix(end + 1)) {
    if (unended_ == 0) {
      give(bytes.substr(0, end));
    } else {
      hold(bytes.substr(0, end));
      finish();
    }
  }
  hold(bytes);
}

void RecordSplitter::finish() {
  if (unended_ > kRecordBytes) {
    ++skipped;
  } else {
    give(held_);
  }
  unended_ = 0;
  held_.clear();
}

void RecordSplitter::hold(std::string_view bytes) {
  unended_ += bytes.size();
  if (unended_ <= kRecordBytes) held_ += bytes;
}

void RecordSplitter::give(std::string_view record) {
  record = trim(skip_bom(record));
  if (!record.empty() && !take_(record)) ++skipped;
}

}  // namespace rollcall
