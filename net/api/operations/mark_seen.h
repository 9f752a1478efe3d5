#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/seen.h"

namespace rollcall::api {

inline Declared<SeenRequest> mark_seen() {
  return {
      {.name = "mark_seen",
       .method = "POST",
       .path = "/v1/instances/{id}/seen",
       .access = Access::kWrite,
       .title = "Mark an instance as seen",
       .description = "Says that a person has looked, so that it no longer needs them for being "
                      "failed, cut off or done. If it did not, nothing is appended."},
      {{&SeenRequest::instance_id, field::instance_id()},
       {&SeenRequest::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
