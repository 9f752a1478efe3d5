#pragma once

#include "net/engine/write_path.h"

namespace rollcall {

// Most of the work on a batch needs no state, so `worker` does it while the loop serves others.
Status handle_batch(WritePath& writes, Worker& worker, Call& call);

}  // namespace rollcall
