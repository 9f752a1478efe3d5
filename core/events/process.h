#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/json/codec.h"

namespace rollcall {

// One process for all time: a pid alone is used again, and means nothing after a reboot.
struct Process {
  int64_t pid = 0;         // 0 if there is no process.
  int64_t start_time = 0;  // In clock ticks since boot; 0 if it was gone when first looked for.
  std::string boot_id;     // Empty if the process is out of sight, as in another container.
  std::string pid_namespace;
  bool shared = false;  // It serves several conversations, so its life says nothing of any one.

  explicit operator bool() const { return pid != 0; }
  bool observable() const { return !boot_id.empty(); }
  friend bool operator==(const Process&, const Process&) = default;

  static constexpr std::string_view kNeverBlank = "pid";
};
BOOST_DESCRIBE_STRUCT(Process, (), (pid, start_time, boot_id, pid_namespace, shared))

enum class Liveness { kRunning, kGone, kRebooted, kUnknown };
using LivenessOf = std::function<Liveness(const Process&)>;

}  // namespace rollcall
