#pragma once

#include "core/events/filter.h"
#include "net/api/operation.h"
#include "net/api/operations/fields.h"

namespace rollcall::api {

inline Declared<EventQuery> get_audit() {
  return {
      {.name = "get_audit",
       .method = "GET",
       .path = "/v1/audit",
       .title = "Audit a window",
       .description = "Who ran what, under which modes, what it reached, what was allowed and "
                      "refused, and what is missing. Without since or until, the last 24 hours."},
      {{&EventQuery::since, field::since()},
       {&EventQuery::until, field::until()},
       field::tz(),
       {&EventQuery::project, field::project("Only this project.")},
       {&EventQuery::host, field::host()}}};
}

}  // namespace rollcall::api
