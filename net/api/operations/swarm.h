#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

struct SwarmRequest {
  std::string identity;
};

inline Declared<SwarmRequest> swarm() {
  return {{.name = "swarm",
           .method = "GET",
           .path = "/v1/swarm",
           .title = "The swarm lane",
           .description = "Whom the lane watches, and what it would find now. Changes nothing."},
          {{&SwarmRequest::identity,
            {.name = "identity",
             .description = "Check this identity alone, target or not.",
             .max_chars = 128}}}};
}

}  // namespace rollcall::api
