// Private to this folder: the parts of the operation table, and the arguments that they share.
#pragma once

#include "net/api/operation.h"

namespace rollcall {

std::vector<Operation> instance_operations();
std::vector<Operation> log_operations();
std::vector<Operation> status_operations();

namespace field {

inline Field request_id() {
  return {.name = "request_id",
          .description = "A unique name for this write, which makes it safe to retry.",
          .max_chars = limits::kRequestIdChars,
          .for_models = false};
}

inline Field project(std::string_view description) {
  return {.name = "project", .description = description, .max_chars = limits::kProjectChars};
}

inline Field host(std::string_view description = "Read this followed host's log instead.") {
  return {.name = "host", .description = description, .max_chars = 128};
}
inline Field any_host() { return host("Read this followed host instead, or all for every host."); }

inline Field tz() {
  return {.name = "tz",
          .description = "The IANA zone of times that name none, such as Europe/Berlin.",
          .max_chars = 64};
}

inline Field count(std::string_view name, std::string_view description, int64_t min = 0) {
  return {.name = name, .kind = Kind::kInteger, .description = description, .min = min};
}

}  // namespace field
}  // namespace rollcall
