#include "core/os/clock.h"

#include "core/os/files.h"

namespace rollcall {

const std::string& boot_id() {
  static const std::string id = read_trimmed("/proc/sys/kernel/random/boot_id");
  return id;
}

}  // namespace rollcall
