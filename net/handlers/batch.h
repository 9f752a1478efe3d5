#pragma once

#include "net/engine/writer.h"

namespace rollcall {

// Most of the work on a batch needs no state, so `worker` does it while the loop serves others.
Status handle_batch(Writer& writer, Worker& worker, Call& call);

}  // namespace rollcall
