// The command that brings a conversation back.
#pragma once

#include "core/base/id.h"
#include "core/harness/program.h"

namespace rollcall {

struct ResumePlan {
  InstanceId instance_id;
  std::string folder;      // Empty to stay where the user is.
  std::string session_id;  // Empty for a new conversation, which goes on from the brief.
  bool has_work = true;    // If not, a new conversation is given no prompt.
  HarnessLaunch launch;    // Allowed for the harness.
};

// For a POSIX shell.
std::string resume_command(const Harness& harness, const ResumePlan& plan);

}  // namespace rollcall
