#include "net/transcripts/records.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kChunkBytes = 256 * limits::kKiB;

class RecordSplitter {
 public:
  RecordSplitter(bool by_line, const std::function<bool(std::string_view)>& take)
      : by_line_(by_line), take_(take) {}

  void feed(std::string_view bytes) {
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

  void finish() {
    std::exchange(unended_, 0) > kRecordBytes ? void(++skipped) : give(held_);
    held_.clear();
  }

  int64_t unended() const { return static_cast<int64_t>(unended_); }

  uint64_t skipped = 0;

 private:
  void hold(std::string_view bytes) {
    unended_ += bytes.size();
    if (unended_ <= kRecordBytes) held_ += bytes;
  }

  void give(std::string_view record) {
    record = trim(skip_bom(record));
    if (!record.empty() && !take_(record)) ++skipped;
  }

  const bool by_line_;
  const std::function<bool(std::string_view)>& take_;
  std::string held_;
  size_t unended_ = 0;
};

}  // namespace

std::optional<FileStamp> stamp_of(const Path& file) {
  struct stat facts{};
  if (stat(file.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  return FileStamp{
      facts.st_ino, facts.st_size,
      Timestamp(Duration(facts.st_mtim.tv_sec * 1000 + facts.st_mtim.tv_nsec / 1'000'000))};
}

uint64_t read_records(const Path& file, int64_t& offset, bool is_whole,
                      const std::function<bool(std::string_view)>& take) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> unpacker(
      file.extension() == ".zst" ? ZSTD_createDCtx() : nullptr, &ZSTD_freeDCtx);
  RecordSplitter splitter(file.extension() != ".json", take);
  thread_local std::string chunk(kChunkBytes, '\0');
  thread_local std::string unpacked(kChunkBytes, '\0');
  ssize_t count = 0;
  for (; (count = pread(opened.get(), chunk.data(), chunk.size(), offset)) > 0; offset += count) {
    ZSTD_inBuffer in{chunk.data(), static_cast<size_t>(count), 0};
    if (!unpacker) splitter.feed({chunk.data(), in.size});
    while (unpacker && in.pos < in.size) {
      ZSTD_outBuffer out{unpacked.data(), unpacked.size(), 0};
      if (ZSTD_isError(ZSTD_decompressStream(unpacker.get(), &out, &in)))
        return splitter.skipped + 1;
      splitter.feed({unpacked.data(), out.pos});
    }
  }
  is_whole ? splitter.finish() : void(offset -= splitter.unended());
  return splitter.skipped + (count < 0 ? 1 : 0);
}

}  // namespace rollcall
