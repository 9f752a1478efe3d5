// Copying a log event by event. Unlike a copy of its files, that reads every checksum, shares
// nothing with the original, and builds the index and the tree anew.
#pragma once

#include "eventlog/log.h"

namespace rollcall {

// Told the last seq copied, now and then. False gives up.
using CopyProgress = std::function<bool(Seq)>;

// Appends the events after `to`'s last, up to `last`. If it fails to read one, `to` has all before
// it.
Status copy_events(const Log& from, Log& to, Seq last, const CopyProgress& progress);

// Refuses a log with an erased line that no log_erased in it binds.
Status check_erasures(const Log& log);
// For a log that was cut short after `last`, and opened for rebinding: appends log_erased events
// for the erased lines that have lost theirs.
Status rebind_erasures(Log& log, Seq last);

// Makes a folder that RocksDB cannot even open readable again, as far as it can. This rewrites the
// folder, so it is for a copy.
Status rebuild_catalogue(const std::filesystem::path& folder);

}  // namespace rollcall
