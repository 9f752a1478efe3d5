#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/work.h"

namespace rollcall::api {

inline Declared<EmitRequest> emit_event() {
  return {{.name = "emit_event",
           .method = "POST",
           .path = "/v1/instances/{id}/events",
           .status = 201,
           .access = Access::kWrite,
           .is_tool = true,
           .title = "Record an event",
           .description =
               "Record a milestone in the permanent log, such as epic_started, epic_completed, "
               "test_failed or commit_created. "
               "Types that start with instance_, checkpoint_, wake_ or log_ are rollcall's own.",
           .for_models = "Log a milestone. event_type is snake_case, like test_failed."},
          {{&EmitRequest::instance_id, field::instance_id()},
           {&EmitRequest::event_type, field::event_type().needed()},
           {&EmitRequest::event_data, field::event_data()},
           {&EmitRequest::expected_seq, field::expected_seq()},
           {&EmitRequest::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
