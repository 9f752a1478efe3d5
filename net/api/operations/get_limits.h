#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

struct LimitsRequest {
  std::string host;
};

inline Declared<LimitsRequest> get_limits() {
  return {{.name = "get_limits",
           .method = "GET",
           .path = "/v1/limits",
           .title = "Plan limits",
           .description = "How much of each account's five hours and week is used, as Claude Code "
                          "and Codex last told. One that has reset since is left out."},
          {{&LimitsRequest::host, field::any_host()}}};
}

}  // namespace rollcall::api
