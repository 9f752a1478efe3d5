// Private to this folder: what a power cut leaves of the write that it interrupts.
//
// A file can get its size before its content, and the sectors that were not written then read as
// zeros. RocksDB forgives a last record that is cut short, but takes such a one for damage.
#pragma once

#include <filesystem>
#include <memory>

#include <rocksdb/env.h>

#include "core/base/error.h"

namespace rollcall {

// `env`, except that the write-ahead log and the manifest in `folder` end before such a record.
// Null if they have none. No file is changed: a writable open replaces both with new ones.
// Refuses a write-ahead log that goes on after a broken record, since that record was synced.
Result<std::unique_ptr<rocksdb::Env>> hide_torn_tails(rocksdb::Env* env,
                                                      const std::filesystem::path& folder);

}  // namespace rollcall
