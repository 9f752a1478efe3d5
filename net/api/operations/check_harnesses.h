#pragma once

#include "net/api/operation.h"
#include "net/api/replies/harness_checks.h"

namespace rollcall::api {

inline Operation check_harnesses() {
  return {.name = "check_harnesses",
          .method = "GET",
          .path = "/v1/harnesses",
          .access = Access::kSocketOnly,
          .title = "Look for what hooks missed",
          .description =
              "Holds the transcripts of each harness that is set up against the log. "
              "Served on the Unix socket only."};
}

}  // namespace rollcall::api
