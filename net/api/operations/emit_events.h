#pragma once

#include "net/api/operation.h"
#include "net/api/operations/fields.h"
#include "projections/registry/writes/work.h"

namespace rollcall::api {

inline Declared<BatchRequest> emit_events() {
  return {{.name = "emit_events",
           .method = "POST",
           .path = "/v1/events",
           .status = 201,
           .access = Access::kWrite,
           .title = "Record many events",
           .description = "Appends all of the events, in order and with nothing between them, or "
                          "none. A refusal's `index` says which was at fault."},
          {{&BatchRequest::events,
            {.name = "events",
             .kind = Kind::kRecords,
             .description = "From 1 to 1,000, each as for emit_event.",
             .required = true,
             .fields = {field::instance_id().needed(), field::event_type().needed(),
                        field::event_data(), field::expected_seq()},
             .max_items = 1000}},
           {&BatchRequest::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
