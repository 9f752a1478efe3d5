#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/messages.h"

namespace rollcall::api {

inline Declared<WakeRequest> wake_instance() {
  return {
      {.name = "wake_instance",
       .method = "POST",
       .path = "/v1/instances/{id}/wake",
       .access = Access::kWrite,
       .title = "Wake an instance",
       .description = "Leaves a message for its next hook or heartbeat, and nudges it now if it "
                      "has a fresh address and that is safe."},
      {{&WakeRequest::instance_id, field::instance_id()},
       {&WakeRequest::message, {"message", Kind::kText, "What to tell it.", true, 2000}},
       {&WakeRequest::policy,
        {.name = "policy",
         .kind = Kind::kChoice,
         .description = "Whether to try now (the default), or only leave the message.",
         .choices = {"immediate", "next_turn"}}},
       {&WakeRequest::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
