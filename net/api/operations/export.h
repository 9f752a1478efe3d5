#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

struct ExportRequest {
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::string project;
  std::string host;
};

inline Declared<ExportRequest> export_window() {
  return {{.name = "export",
           .method = "POST",
           .path = "/v1/log/export",
           .access = Access::kWrite,
           .title = "Seal a window",
           .description = "Appends log_sealed, and gives a head and the proof of a window's edges. "
                          "`rollcall export` makes a whole export from them."},
          {{&ExportRequest::since, field::since()},
           {&ExportRequest::until, field::until()},
           field::tz(),
           {&ExportRequest::project,
            field::project("Show only this project's events, and withhold the rest.")},
           {&ExportRequest::host, field::host()}}};
}

}  // namespace rollcall::api
