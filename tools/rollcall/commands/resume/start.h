// Starting the harness of an instance. Each takes the reply to a dry run of resume_instance.
#pragma once

#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/commands/resume/request.h"
#include "tools/rollcall/commands/resume/windows.h"

namespace rollcall {

Status check_startable(const ResumeReply& preview, const ResumeArguments& arguments);

// Claims the instance, so that of two racing resumers only one starts a harness, then runs its
// command and gives the exit code. This process is watched until the harness reports: if that
// fails to start, the instance is lost as before.
Result<int> start_here(DaemonLink& daemon, const ResumeReply& preview, ResumeArguments claim);

struct Started {
  ResumeReply reply;  // As of the claim.
  Opened window;
};

// Has start_here run in a pane for each, and waits a moment to see that it works.
Result<std::vector<Result<Started>>> start_in_tmux(Invocation& invocation,
                                                   const std::vector<ResumeReply>& previews,
                                                   const ResumeArguments& arguments);

}  // namespace rollcall
