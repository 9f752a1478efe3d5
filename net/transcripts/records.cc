#include "net/transcripts/records.h"

#include <zstd.h>

namespace rollcall {
namespace {

Status read_packed(const Path& file, int64_t& offset, RecordSplitter& splitter) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> unpacker(ZSTD_createDCtx(),
                                                                      &ZSTD_freeDCtx);
  thread_local std::string unpacked(256 * limits::kKiB, '\0');
  size_t result = 0;
  TRY(read_pieces(file, offset, [&](std::string_view piece) {
    for (ZSTD_inBuffer in{piece.data(), piece.size(), 0}; in.pos < in.size;) {
      ZSTD_outBuffer out{unpacked.data(), unpacked.size(), 0};
      result = ZSTD_decompressStream(unpacker.get(), &out, &in);
      if (ZSTD_isError(result)) return false;
      splitter.feed({unpacked.data(), out.pos});
    }
    return true;
  }));
  if (ZSTD_isError(result)) return invalid("Cannot unpack it: {}", ZSTD_getErrorName(result));
  return ok();
}

}  // namespace

bool is_read_whole(const Path& file) {
  return file.extension() == ".json" || file.extension() == ".zst";
}

Result<uint64_t> read_records(const Path& file, int64_t& offset, int64_t most,
                              const RecordSplitter::Take& take, const std::optional<Path>& held) {
  if (is_read_whole(file)) most = kToTheEnd;
  RecordSplitter splitter(file.extension() != ".json", take);
  const int64_t start = offset;
  if (file.extension() == ".zst") {
    TRY(read_packed(held.value_or(file), offset, splitter));
  } else {
    TRY(read_pieces(held.value_or(file), offset, [&](std::string_view piece) {
      splitter.feed(piece);
      return offset - splitter.unended() - start < most;
    }));
  }
  if (most == kToTheEnd) splitter.finish();
  offset -= splitter.unended();
  return splitter.skipped;
}

}  // namespace rollcall
