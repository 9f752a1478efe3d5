#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/registration.h"

namespace rollcall::api {

inline Declared<Registration> register_instance() {
  return {
      {.name = "register_instance",
       .method = "POST",
       .path = "/v1/instances",
       .status = 201,
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Register an instance",
       .description = "Put an agent on the roll and get its instance_id, by which its work can be "
                      "found and resumed later.",
       .for_models =
           "Put an agent on the roll. instance_type: PS, or MS if it supervises several projects."},
      {{&Registration::project,
        field::project("The project's name, usually the repository's.").needed()},
       {&Registration::instance_type, field::instance_type().needed()},
       {&Registration::initial_context, field::initial_context()},
       {&Registration::parent_id, field::parent_id()},
       {&Registration::tags, field::tags()},
       {&Registration::identity, field::identity()},
       {&Registration::harness, field::harness()},
       {&Registration::process, field::process()},
       {&Registration::git, field::git()},
       {&Registration::address, field::address()},
       {&Registration::unroutable, field::unroutable()},
       {&Registration::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
