// Private to this folder: the FORMAT file.
#pragma once

#include "eventlog/log.h"

namespace rollcall {

// Each is also the newest that some release reads.
inline constexpr int kFirstFormat = 1;
inline constexpr int kErasedFormat = 2;

// Refuses a newer one. Begins a new log's folder, if the mode allows.
Result<int> check_format(const LogOptions& options);
Status write_format(const LogOptions& options, int format);

}  // namespace rollcall
