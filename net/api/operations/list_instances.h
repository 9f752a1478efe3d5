#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/listing.h"

namespace rollcall::api {

inline Declared<ListRequest> list_instances() {
  return {{.name = "list_instances",
           .method = "GET",
           .path = "/v1/instances",
           .is_tool = true,
           .title = "List instances",
           .description = "See which agents exist, by project and newest heartbeat first. `status` "
                          "says whether each still reports, and `state` what it is doing. "
                          "If the reply has next_cursor, pass it as cursor for more.",
           .for_models = "List agents. For more, pass next_cursor as cursor."},
          {{&ListRequest::project, field::project("Only this project, in any letter case.")},
           {&ListRequest::active_only,
            {"active_only", Kind::kBoolean, "Leave out stale and closed instances."}},
           {&ListRequest::closed_limit,
            {.name = "closed_limit",
             .kind = Kind::kInteger,
             .description = "Of those shown as closed, give only this many conversations, the "
                            "latest to end, and no sub-agents. The lost all stay.",
             .min = 0,
             .for_models = false}},
           {&ListRequest::status,
            {.name = "status",
             .kind = Kind::kChoice,
             .description = "Only this status.",
             .choices = {"active", "stale", "closed"}}},
           {&ListRequest::state, field::state("Only this state.")},
           {&ListRequest::shown_as,
            {.name = "shown_as",
             .kind = Kind::kChoice,
             .description = "Only those that are shown as this.",
             .choices = {"waiting", "lost", "gone", "working", "idle", "active", "stale", "closed"},
             .for_models = false}},
           {&ListRequest::needs_you,
            {.name = "needs_you",
             .kind = Kind::kBoolean,
             .description = "Only those that need a person.",
             .for_models = false}},
           {&ListRequest::need,
            {.name = "need",
             .kind = Kind::kChoice,
             .description = "Only those that need a person for this reason.",
             .choices = {"permission", "question", "failed", "cut_off", "done"},
             .for_models = false}},
           {&ListRequest::harness,
            {.name = "harness",
             .description = "Only this harness.",
             .max_chars = 64,
             .for_models = false}},
           {&ListRequest::one_shots, field::one_shots()},
           {&ListRequest::tag,
            {.name = "tag", .description = "Only instances with this tag.", .max_chars = 64}},
           {&ListRequest::parent_id,
            {.name = "parent_id",
             .description = "Only the children of this instance.",
             .max_chars = 256}},
           {&ListRequest::as_of, field::as_of()},
           field::tz(),
           {&ListRequest::host, field::any_host()},
           {&ListRequest::limit, field::count("limit", "The most to give.", 1)},
           {&ListRequest::cursor, {"cursor", Kind::kText, "The next_cursor of the page before."}}}};
}

}  // namespace rollcall::api
