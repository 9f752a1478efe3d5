#pragma once

#include "net/fleet/batch.h"

namespace rollcall {

// Adds to `batch` the events from its first up to `most`, as many as `room` bytes allow but at
// least one, and signs it. It ends before an erased line whose log_erased is past `most`, so it may
// be empty.
Status pack(Batch& batch, const Log& log, const SigningKey& key, Seq most, size_t room);

}  // namespace rollcall
