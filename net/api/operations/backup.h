#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

struct BackupRequest {
  std::string dir;
};

inline Declared<BackupRequest> backup() {
  return {
      {.name = "backup",
       .method = "POST",
       .path = "/v1/log/backup",
       .access = Access::kSocketOnly,
       .title = "Back up",
       .description = "Copies the log and its key. Served on the Unix socket only."},
      {{&BackupRequest::dir, {"dir", Kind::kText, "The absolute path of a new folder.", true}}}};
}

}  // namespace rollcall::api
