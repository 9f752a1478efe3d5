// Puts what comes from a sandbox in the host's terms, in which `exclude` and `blame` are asked.
#pragma once

#include "core/harness/transcript.h"
#include "core/home/exclusion.h"
#include "core/os/mounts.h"
#include "projections/registry/writes/report.h"

namespace rollcall {

class SandboxNames {
 public:
  // Of the sandbox that this process is in.
  SandboxNames(int64_t pid, const Exclusion& exclusion);

  void translate(Report& report) const;
  // Its entries, which must not have been translated before, and the folders that they are in.
  void translate(Transcript& transcript) const;

 private:
  void drop_if_excluded(std::string& text) const;
  void translate_event(Json& data, const Path& inner_root) const;

  SandboxMounts mounts_;
  Exclusion exclusion_;  // Its folders as they are named inside, which is how commands spell them.
};

}  // namespace rollcall
