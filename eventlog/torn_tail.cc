#include "eventlog/torn_tail.h"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>

#include <boost/endian/conversion.hpp>
#include <rocksdb/file_checksum.h>
#include <rocksdb/file_system.h>

#include "core/base/text.h"
#include "eventlog/database.h"

namespace rollcall {
namespace {

// Both files are made of blocks. A record is stored as one fragment in each block that it touches,
// after a header: a checksum (4 bytes), the length (2) and which part of the record it is (1).
constexpr size_t kBlockBytes = 32768;
constexpr size_t kHeaderBytes = 7;

struct Fragment {
  enum Part : uint8_t { kWhole = 1, kFirst, kMiddle, kLast };

  bool begins_record() const { return part == kWhole || part == kFirst; }
  bool ends_record() const { return part == kWhole || part == kLast; }

  uint32_t checksum;
  Part part;
  size_t start;
  size_t end;  // According to the header.
};

size_t next_block(size_t offset) { return (offset / kBlockBytes + 1) * kBlockBytes; }

// Nothing if the file ends within the header.
std::optional<Fragment> fragment_at(std::string_view file, size_t offset) {
  if (offset + kHeaderBytes > file.size()) return std::nullopt;
  const auto* header = reinterpret_cast<const unsigned char*>(file.data() + offset);
  return Fragment{boost::endian::load_little_u32(header), Fragment::Part{header[6]}, offset,
                  offset + kHeaderBytes + boost::endian::load_little_u16(header + 4)};
}

// The checksum is a CRC-32C of the header's last byte and the content, rotated and offset.
bool is_intact(std::string_view file, const Fragment& fragment) {
  if (fragment.end > std::min(file.size(), next_block(fragment.start))) return false;
  const size_t covered = fragment.start + kHeaderBytes - 1;
  const auto crc = rocksdb::GetFileChecksumGenCrc32cFactory()->CreateFileChecksumGenerator({});
  crc->Update(file.data() + covered, fragment.end - covered);
  crc->Finalize();
  const uint32_t plain = boost::endian::load_big_u32(
      reinterpret_cast<const unsigned char*>(crc->GetChecksum().data()));
  return std::rotr(plain, 15) + 0xa282ead8U == fragment.checksum;
}

// Where the first record that is not intact starts. Nothing if all are.
std::optional<size_t> first_broken_record(std::string_view file) {
  size_t record = 0;
  size_t offset = 0;
  while (const std::optional<Fragment> fragment = fragment_at(file, offset)) {
    if (!is_intact(file, *fragment)) break;
    offset = fragment->end;
    // The end of a block that has no room for a header is padding.
    if (next_block(offset) - offset < kHeaderBytes) offset = next_block(offset);
    if (fragment->ends_record()) record = offset;
  }
  return record < file.size() ? std::optional(record) : std::nullopt;
}

// At every offset, since a broken header does not say where the next one is.
bool has_record_after(std::string_view file, size_t record) {
  for (size_t offset = record + 1; const auto fragment = fragment_at(file, offset); ++offset) {
    if (fragment->begins_record() && is_intact(file, *fragment)) return true;
  }
  return false;
}

// Whether the headers that are left show that the file is longer than the record. Zeros that reach
// a header's length have taken its checksum or its part too.
bool ends_before_file(std::string_view file, size_t record) {
  for (size_t offset = record; const auto fragment = fragment_at(file, offset);
       offset = next_block(offset)) {
    if (fragment->checksum == 0) continue;
    if (fragment->begins_record() && offset != record) return true;
    if (fragment->ends_record()) return fragment->end < file.size();
  }
  return false;
}

// Only its first and last sectors can hold just a few of the tail's bytes. With no such zeros it
// was either cut, or written in full and damaged later, and RocksDB tells those apart.
bool has_unwritten_sector(std::string_view tail) {
  const std::string longer_than_any_number(32, '\0');
  return tail.front() == '\0' || tail.back() == '\0' ||
         tail.find(longer_than_any_number) != std::string_view::npos;
}

class ShortenedFile : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  ShortenedFile(std::unique_ptr<FSSequentialFile> file, size_t size)
      : FSSequentialFileOwnerWrapper(std::move(file)), left_(size) {}

  rocksdb::IOStatus Read(size_t count, const rocksdb::IOOptions& options, rocksdb::Slice* result,
                         char* buffer, rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status =
        target()->Read(std::min(count, left_), options, result, buffer, debug);
    if (status.ok()) left_ -= result->size();
    return status;
  }

 private:
  size_t left_;
};

using SizesByName = std::map<std::string, size_t>;

class ShortenedFiles : public rocksdb::FileSystemWrapper {
 public:
  ShortenedFiles(const std::shared_ptr<FileSystem>& files, SizesByName sizes)
      : FileSystemWrapper(files), sizes_(std::move(sizes)) {}

  const char* Name() const override { return "ShortenedFiles"; }

  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status = target()->NewSequentialFile(path, options, file, debug);
    const auto size = sizes_.find(std::filesystem::path(path).filename());
    if (status.ok() && size != sizes_.end())
      *file = std::make_unique<ShortenedFile>(std::move(*file), size->second);
    return status;
  }

 private:
  const SizesByName sizes_;
};

// The manifest in use, and the newest write-ahead log that is not empty: a start makes a new one
// before it has done with the old.
Result<std::vector<std::string>> files_last_written(rocksdb::Env* env,
                                                    const std::filesystem::path& folder) {
  std::vector<rocksdb::Env::FileAttributes> files;
  TRY(to_status(env->GetChildrenFileAttributes(folder, &files), "list the log's files"));
  std::vector<std::string> names;
  std::map<uint64_t, std::string> write_ahead_logs;
  for (const auto& file : files) {
    const std::filesystem::path name = file.name;
    const std::optional<uint64_t> number = parse_count(name.stem().string());
    if (number && name.extension() == ".log" && file.size_bytes > 0)
      write_ahead_logs[*number] = file.name;
    if (file.name != "CURRENT") continue;
    std::string manifest;
    TRY(to_status(rocksdb::ReadFileToString(env, folder / name, &manifest), "read the log"));
    if (manifest.starts_with("MANIFEST-")) names.emplace_back(trim(manifest));
  }
  if (!write_ahead_logs.empty()) names.push_back(write_ahead_logs.rbegin()->second);
  return names;
}

}  // namespace

Result<std::unique_ptr<rocksdb::Env>> hide_torn_tails(rocksdb::Env* env,
                                                      const std::filesystem::path& folder) {
  const std::vector<std::string> names = TRY(files_last_written(env, folder));
  SizesByName sizes;
  for (const std::string& name : names) {
    std::string file;
    TRY(to_status(rocksdb::ReadFileToString(env, folder / name, &file), "read the log"));
    const std::optional<size_t> broken = first_broken_record(file);
    if (!broken) continue;
    const bool followed = has_record_after(file, *broken);
    // Each of its records is synced before the next is written. A manifest's can share a sync.
    if (name.ends_with(".log") && (followed || ends_before_file(file, *broken))) {
      return damage(
          fmt::format("the write at byte {} of {} is broken, and is not the last", *broken, name));
    }
    if (!followed && has_unwritten_sector(std::string_view(file).substr(*broken)))
      sizes[name] = *broken;
  }
  if (sizes.empty()) return std::unique_ptr<rocksdb::Env>();
  return rocksdb::NewCompositeEnv(
      std::make_shared<ShortenedFiles>(env->GetFileSystem(), std::move(sizes)));
}

}  // namespace rollcall
