// The public limits. docs/api.md lists them for users.
#pragma once

#include <cstddef>

namespace rollcall::limits {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

inline constexpr size_t kBodyBytes = kMiB;
inline constexpr size_t kNesting = 64;
inline constexpr size_t kEventDataBytes = 64 * kKiB;
inline constexpr size_t kLineChars = 200;  // Of a title, and of the other texts of an instance.
inline constexpr size_t kFailureChars = 500;
inline constexpr size_t kProjectChars = 64;
inline constexpr size_t kEpicChars = 256;
inline constexpr size_t kRequestIdChars = 128;
inline constexpr size_t kRememberedRequests = 100'000;
inline constexpr size_t kToolReplyChars = 10'000;

// Reopening a database flushes its memory to disk, so writes stop while there is room for that.
inline constexpr size_t kDiskReserveBytes = 16 * kMiB;
// Work that can wait, such as an import, stops this much earlier.
inline constexpr size_t kDiskForWritesBytes = 4 * kMiB;

}  // namespace rollcall::limits
