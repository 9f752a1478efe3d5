#pragma once

#include "core/events/filter.h"
#include "net/api/operations/fields.h"

namespace rollcall::api {

inline Declared<EventQuery> query_events() {
  return {
      {.name = "query_events",
       .method = "GET",
       .path = "/v1/events",
       .is_tool = true,
       .title = "Read the log",
       .description = "Read recorded events, oldest first unless order is desc. To go on from a "
                      "page, pass its last seq as `after`, or as `before` when descending.",
       .for_models =
           "Read the log. Separate types with commas. Page with a seq as after or before.",
       .media_type = kLinesType},
      {{&EventQuery::since, field::since()},
       {&EventQuery::until, field::until()},
       field::tz(),
       {&EventQuery::after, field::count("after", "Only events after this seq.")},
       {&EventQuery::before, field::count("before", "Only events before this seq.")},
       {&EventQuery::instance_id, field::only_instance()},
       {&EventQuery::project, field::project("Only this project.")},
       {&EventQuery::event_type,
        {"event_type", Kind::kText, "Only these types, separated by commas."}},
       {&EventQuery::exclude_event_type,
        {"exclude_event_type", Kind::kText, "Not these types, separated by commas."}},
       {&EventQuery::file, field::file()},
       {&EventQuery::contains,
        {"contains", Kind::kText, "Only events that mention this text, in any letter case."}},
       {&EventQuery::exclude_imported,
        {.name = "exclude_imported",
         .kind = Kind::kBoolean,
         .description = "Leave out events that were read from old transcripts.",
         .for_models = false}},
       {&EventQuery::limit, field::count("limit", "The most to give.", 1)},
       {&EventQuery::order,
        {.name = "order",
         .kind = Kind::kChoice,
         .description = "asc, or desc for newest first.",
         .choices = {"asc", "desc"}}},
       {&EventQuery::host, field::host()}}};
}

}  // namespace rollcall::api
