#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/heartbeat.h"

namespace rollcall::api {

inline Declared<HeartbeatRequest> heartbeat() {
  return {
      {.name = "heartbeat",
       .method = "POST",
       .path = "/v1/instances/{id}/heartbeat",
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Report progress",
       .description = "Say that an instance is alive, and optionally how full its context is and "
                      "which epic it is on. "
                      "What you leave out stays as it was. The reply has `messages` when someone "
                      "has left one for you.",
       .for_models = "Report your progress. state waiting means for a person. The reply may hold "
                     "messages for you."},
      {{&HeartbeatRequest::instance_id, field::instance_id()},
       {&HeartbeatRequest::context_percent, field::context_percent()},
       {&HeartbeatRequest::current_epic,
        {.name = "current_epic",
         .kind = Kind::kVerbatim,
         .description = "The piece of work in hand. Empty clears it.",
         .max_chars = limits::kEpicChars}},
       {&HeartbeatRequest::state, field::state()},
       {&HeartbeatRequest::address, field::address()}}};
}

}  // namespace rollcall::api
