#include "core/process.h"

namespace rollcall {

Process Process::from_json(const Json& object) {
  return {integer_at(object, "pid").value_or(0), integer_at(object, "start_time").value_or(0),
          text_at(object, "boot_id"), text_at(object, "pid_namespace"), flag_at(object, "shared")};
}

Json Process::to_json() const {
  if (pid == 0) return {};
  Json object = {{"pid", pid}};
  if (start_time != 0) object["start_time"] = start_time;
  put(object, "boot_id", boot_id);
  put(object, "pid_namespace", pid_namespace);
  if (shared) object["shared"] = true;
  return object;
}

}  // namespace rollcall
