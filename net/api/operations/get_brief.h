#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

struct BriefRequest {
  std::string instance_id;
  bool is_short = false;
  std::string host;
};

inline Declared<BriefRequest> get_brief() {
  return {{.name = "get_brief",
           .method = "GET",
           .path = "/v1/instances/{id}/brief",
           .title = "Brief a successor",
           .description = "What an instance was asked, what it did and where it stopped, with the "
                          "command that resumes it."},
          {{&BriefRequest::instance_id,
            field::instance_id("A full id, or the start of an id or of its six-character hash.")},
           {&BriefRequest::is_short,
            {"short", Kind::kBoolean, "Only what its own transcript cannot tell it."}},
           {&BriefRequest::host, field::host()}}};
}

}  // namespace rollcall::api
