// A caller in a sandbox, for as long as it is connected. All that it sends is only a claim.
#pragma once

#include <map>

#include "core/os/sandbox.h"
#include "net/privacy/sandbox_names.h"
#include "projections/registry/instance_reply.h"

namespace rollcall {

class SandboxCaller {
 public:
  // From what the socket says of it. Null if it cannot be told which sandbox it is in.
  static std::shared_ptr<SandboxCaller> identify(int64_t pid, int64_t uid, bool is_guest);

  const Process& outermost() const { return enclosure_.outermost(); }
  bool owns(const Instance& instance) const { return instance.profile->sandbox.id == id_; }
  // Gives the report the host's names for its files and processes, and says whose it is.
  void place(Report& report, const Exclusion& exclusion);

 private:
  SandboxCaller(Enclosure enclosure, int64_t pid, int64_t uid, bool is_guest);
  Process process_known_as(const Process& claimed);

  const Enclosure enclosure_;
  const int64_t pid_;
  const User user_;
  const bool is_guest_;
  const int64_t id_;
  std::optional<SandboxNames> names_;
  std::map<int64_t, Process> processes_;  // By their pids inside.
};

// Without what the host has added of its own.
InstanceReply as_shown_to_guest(InstanceReply instance);

}  // namespace rollcall
