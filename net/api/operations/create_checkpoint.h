#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/work.h"

namespace rollcall::api {

inline Declared<CheckpointRequest> create_checkpoint() {
  return {
      {.name = "create_checkpoint",
       .method = "POST",
       .path = "/v1/instances/{id}/checkpoints",
       .status = 201,
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Save a checkpoint",
       .description = "Write down where the work stands, for yourself after compaction or for a "
                      "successor after a crash. Do so at each milestone.",
       .for_models = "Save what is done, decided and left, for a successor."},
      {{&CheckpointRequest::instance_id, field::instance_id()},
       {&CheckpointRequest::summary,
        {"summary", Kind::kText, "What is done, and what was decided.", true, 16'000}},
       {&CheckpointRequest::next_steps, {"next_steps", Kind::kTexts, "What remains, in order."}},
       {&CheckpointRequest::work_state,
        {"work_state", Kind::kData, "Anything else that a successor needs, as an object."}},
       {&CheckpointRequest::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
