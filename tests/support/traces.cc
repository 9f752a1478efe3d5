#include "tests/support/traces.h"

#include <rocksdb/sst_file_reader.h>
#include <zstd.h>

#include "core/base/crypto.h"

namespace rollcall {
namespace {

std::string unpacked(const Path& file) {
  const Result<std::string> read = read_file(file);
  std::string content = read ? read.value() : "";
  if (rocksdb::SstFileReader table({}); file.extension() == ".sst" && table.Open(file).ok()) {
    const std::unique_ptr<rocksdb::Iterator> row(table.NewIterator({}));
    for (row->SeekToFirst(); row->Valid(); row->Next()) content += row->value().ToStringView();
  }
  if (file.parent_path().parent_path().filename() != "snapshots" || content.size() <= sizeof(Hash))
    return content;
  const std::string frame = content.substr(sizeof(Hash));
  std::string text(ZSTD_getFrameContentSize(frame.data(), frame.size()), '\0');
  ZSTD_decompress(text.data(), text.size(), frame.data(), frame.size());
  return text;
}

}  // namespace

std::vector<std::string> files_holding(const Path& folder, std::string_view text) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (unpacked(entry.path()).find(text) != std::string::npos)
      files.push_back(entry.path().lexically_relative(folder));
  }
  return files;
}

}  // namespace rollcall
