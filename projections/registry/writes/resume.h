// Getting an agent back: which one is meant, and whether it may be taken.
#pragma once

#include "projections/registry/listing.h"
#include "projections/registry/writes/registration.h"

namespace rollcall {

struct ResumeRequest {
  std::string instance_id_hint;
  HarnessFacts harness;
  Process process;
  GivenAddress address;
  std::string instance_id;  // The caller's own.
  bool dry_run = false;
  bool launching = false;
  bool unsandboxed = false;
  bool is_from_sandbox = false;  // The daemon sets this.
  std::string request_id;
};

struct Resumption {
  Decision decision;
  Instance before;  // The one that is meant, as it was.
};

// `elsewhere` are instances that are not in the registry, because they are archived or on other
// hosts, in the order of their ids.
Result<Resumption> decide_resume(const Registry& registry, const Instances& elsewhere,
                                 ResumeRequest request, const World& world);

// instance_alive, unless nothing is running as this instance. `attaching` is for a conversation
// that is ready to be it, to which one that was claimed for a launch is handed over.
Status check_resumable(const Instance& instance, bool attaching, const World& world);

}  // namespace rollcall
