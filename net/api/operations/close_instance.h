#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/close.h"

namespace rollcall::api {

inline Declared<CloseRequest> close_instance() {
  return {{.name = "close_instance",
           .method = "POST",
           .path = "/v1/instances/{id}/close",
           .access = Access::kWrite,
           .is_tool = true,
           .title = "Close an instance",
           .description = "Mark an instance as finished. It keeps its history, and takes no more "
                          "writes unless it is resumed. Closing twice is harmless.",
           .for_models = "Mark an instance as finished."},
          {{&CloseRequest::instance_id, field::instance_id()},
           {&CloseRequest::reason, field::reason()},
           {&CloseRequest::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
