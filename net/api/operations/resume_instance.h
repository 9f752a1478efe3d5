#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/resume.h"

namespace rollcall::api {

inline Declared<ResumeRequest> resume_instance() {
  return {
      {.name = "resume_instance",
       .method = "POST",
       .path = "/v1/resume",
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Resume an instance",
       .description = "Take over an instance that has died or closed, and get its brief. You go on "
                      "under its instance_id, and your former instance closes. "
                      "One that is still running is refused.",
       .for_models = "Become a dead or closed instance, and get its brief; yours closes. Hint: an "
                     "id, epic or project; by default the newest stale."},
      {{&ResumeRequest::instance_id_hint,
        {.name = "instance_id_hint",
         .description =
             "An id, the start of one, an epic, a project or words of a title. Leave it out "
             "for the newest stale instance.",
         .max_chars = 256}},
       {&ResumeRequest::harness, field::harness()},
       {&ResumeRequest::process, field::process()},
       {&ResumeRequest::address, field::address()},
       {&ResumeRequest::instance_id,
        {.name = "instance_id",
         .description = "The caller's own instance, which closes as replaced.",
         .max_chars = 256,
         .for_models = false}},
       {&ResumeRequest::dry_run,
        {.name = "dry_run",
         .kind = Kind::kBoolean,
         .description = "Give the reply, and resume nothing.",
         .for_models = false}},
       {&ResumeRequest::launching,
        {.name = "launching",
         .kind = Kind::kBoolean,
         .description = "Hold it for a harness that the caller is about to start.",
         .for_models = false}},
       {&ResumeRequest::unsandboxed,
        {.name = "unsandboxed",
         .kind = Kind::kBoolean,
         .description = "Go on outside, though it ran in a sandbox.",
         .for_models = false}},
       {&ResumeRequest::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
