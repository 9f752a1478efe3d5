#include "eventlog/snapshots.h"

#include <algorithm>

#include <zstd.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "eventlog/database.h"

namespace rollcall {
namespace {

// A file is a SHA-256 over its binding and the rest, then the rest: the content as one zstd frame.
std::optional<std::string> unpack(std::string_view file, std::string_view binding) {
  const std::string_view frame = file.substr(std::min(sizeof(Hash), file.size()));
  if (!file.starts_with(view(sha256({binding, frame})))) return std::nullopt;
  std::string content(ZSTD_getFrameContentSize(frame.data(), frame.size()), '\0');
  if (ZSTD_decompress(content.data(), content.size(), frame.data(), frame.size()) != content.size())
    return std::nullopt;
  return content;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  rocksdb::Env::Default()->GetChildren(folder, &names);
  return names;
}

}  // namespace

Snapshots::Snapshots(std::filesystem::path folder, const Log& log, int fold_version)
    : folder_(std::move(folder)), log_(log), fold_version_(fold_version) {
  for (const std::string& name : names_in(folder_)) {
    if (name.ends_with(".new")) rocksdb::Env::Default()->DeleteFile(folder_ / name);
  }
}

std::filesystem::path Snapshots::path_of(Seq last) const {
  return folder_ / std::to_string(last.value);
}

Result<std::string> Snapshots::binding(Seq last) const {
  return fmt::format("{} {} {}\n", fold_version_, last.value,
                     to_base64(view(TRY(merkle::root_of(last.value, log_.nodes())))));
}

Status Snapshots::save(Seq last, std::string_view content) const {
  const size_t bound = ZSTD_compressBound(content.size());
  const auto buffer = std::make_unique_for_overwrite<char[]>(bound);
  const size_t size = ZSTD_compress(buffer.get(), bound, content.data(), content.size(), 1);
  if (ZSTD_isError(size)) return fail(Code::kInternal, "Cannot compress a snapshot");
  const std::string_view frame(buffer.get(), size);
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(folder_, reported_by_the_write);
  return replace_file(rocksdb::Env::Default(), path_of(last),
                      std::string(view(sha256({TRY(binding(last)), frame}))).append(frame));
}

std::vector<Seq> Snapshots::newest_first() const {
  std::vector<Seq> seqs;
  for (const std::string& name : names_in(folder_)) {
    if (const auto number = parse_count(name)) seqs.push_back({*number});
  }
  std::ranges::sort(seqs, std::greater());
  return seqs;
}

std::optional<std::string> Snapshots::read(Seq last) const {
  std::string file;
  const Result<std::string> bound_to = binding(last);
  if (!bound_to || !rocksdb::ReadFileToString(rocksdb::Env::Default(), path_of(last), &file).ok())
    return std::nullopt;
  return unpack(file, bound_to.value());
}

std::optional<Snapshots::Snapshot> Snapshots::newest(Seq at_most) const {
  for (const Seq last : newest_first()) {
    if (last > std::min(at_most, log_.last())) continue;
    if (auto content = read(last)) return Snapshot{last, std::move(*content)};
  }
  return std::nullopt;
}

Status Snapshots::discard(Seq first, Seq last) const {
  const std::vector<Seq> seqs = newest_first();
  for (const Seq seq : seqs) {
    std::error_code error;
    if (seq >= first && seq <= last) std::filesystem::remove(path_of(seq), error);
    if (error) return fail(Code::kUnavailable, "Cannot delete a snapshot: {}", error.message());
  }
  return seqs.empty() ? ok() : sync_folder(rocksdb::Env::Default(), folder_);
}

void Snapshots::keep_only(size_t count) const {
  size_t kept = 0;
  for (const Seq last : newest_first()) {
    if (last > log_.last() || ++kept > count) rocksdb::Env::Default()->DeleteFile(path_of(last));
  }
}

}  // namespace rollcall
