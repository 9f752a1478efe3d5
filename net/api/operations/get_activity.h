#pragma once

#include "core/events/filter.h"
#include "net/api/operations/fields.h"

namespace rollcall::api {

inline Declared<EventQuery> get_activity() {
  return {
      {.name = "get_activity",
       .method = "GET",
       .path = "/v1/activity",
       .is_tool = true,
       .title = "Summarise activity",
       .description =
           "A short digest of what agents did: their latest prompts, commands, files and failures. "
           "Give `since` for what happened lately, or `file` for who touched it. Imported "
           "events are left out unless an instance is named.",
       .for_models =
           "Digest of agents' prompts, commands and files. Give file to see who touched it."},
      {{&EventQuery::since, field::since()},
       {&EventQuery::until, field::until()},
       field::tz(),
       {&EventQuery::instance_id, field::only_instance()},
       {&EventQuery::project, field::project("Only this project.")},
       {&EventQuery::file, field::file()},
       {&EventQuery::host, field::any_host()}}};
}

}  // namespace rollcall::api
