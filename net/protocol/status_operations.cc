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
      {.name = "hosts",
       .method = "GET",
       .path = "/v1/hosts",
       .title = "The fleet's hosts",
       .description =
           "This host and those that it follows, with their lag, last contact and any problem.",
       .reply = "Hosts"},
      {.name = "accept_host",
       .method = "POST",
       .path = "/v1/hosts/accept",
       .access = Access::kWrite,
       .title = "Accept a host's new key",
       .description = "Sets the copy of a followed host aside, and follows the later log that has "
                      "been offered under its name.",
       .arguments = {field::host("The host.").needed()},
       .reply = "AcceptedHost"},
      {.name = "openapi",
       .method = "GET",
       .path = "/openapi.json",
       .title = "This description",
       .description = "The HTTP API as OpenAPI 3.1.",
       .reply = "Document"},
  };
}

}  // namespace rollcall
