#include "eventlog/room.h"

#include "core/base/limits.h"

namespace rollcall {

namespace {

constexpr uint64_t kKeptForAppends = limits::kDiskReserveBytes + limits::kDiskForWritesBytes;

}  // namespace

bool is_lack_of_room(const Error& error) { return flag_at(error.details, "needs_room"); }

std::optional<uint64_t> free_bytes_at(const LogOptions& options) {
  uint64_t free = 0;
  if (!env_of(options)->GetFreeSpace(options.folder, &free).ok()) return std::nullopt;
  return free;
}

uint64_t spare_bytes_at(const LogOptions& options) {
  const uint64_t free = free_bytes_at(options).value_or(UINT64_MAX);
  return free - std::min(free, kKeptForAppends);
}

uint64_t stored_bytes_at(const LogOptions& options) {
  std::vector<rocksdb::Env::FileAttributes> files;
  env_of(options)->GetChildrenFileAttributes(options.folder, &files).PermitUncheckedError();
  uint64_t bytes = 0;
  for (const auto& file : files) bytes += file.size_bytes;
  return bytes;
}

Status check_room_at(const LogOptions& options, std::string_view work, uint64_t bytes) {
  constexpr uint64_t kMegabyte = 1'000'000;
  const uint64_t needed = bytes + kKeptForAppends;
  const uint64_t free = free_bytes_at(options).value_or(UINT64_MAX);
  if (free >= needed) return ok();
  return fail(Code::kUnavailable,
              "{} needs {} MB of free disk, and there is {} MB. Free some space", work,
              needed / kMegabyte + 1, free / kMegabyte)
      .with("needs_room", true);
}

}  // namespace rollcall
