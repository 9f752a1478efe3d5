#include "net/protocol/table.h"

namespace rollcall {

std::vector<Operation> status_operations() {
  return {
      {.name = "live",
       .method = "GET",
       .path = "/livez",
       .access = Access::kOpen,
       .title = "Liveness",
       .description = "Answers as long as the daemon runs.",
       .reply = "Probe"},
      {.name = "ready",
       .method = "GET",
       .path = "/readyz",
       .access = Access::kOpen,
       .title = "Readiness",
       .description = "200 if a write would be taken now, and 503 if not.",
       .reply = "Probe"},
      {.name = "swarm",
       .method = "GET",
       .path = "/v1/swarm",
       .title = "The swarm lane",
       .description = "Whom the lane watches, and what it would find now. Changes nothing.",
       .arguments = {{.name = "identity",
                      .description = "Check this identity alone, target or not.",
                      .max_chars = 128}},
       .reply = "Swarm"},
      {.name = "openapi",
       .method = "GET",
       .path = "/openapi.json",
       .title = "This description",
       .description = "The HTTP API as OpenAPI 3.1.",
       .reply = "Document"},
  };
}

}  // namespace rollcall
