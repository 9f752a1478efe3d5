// Which instances `resume --all` takes.
#pragma once

#include "tools/rollcall/commands/resume/request.h"

namespace rollcall {

// Where to look, as it was typed.
struct ResumeScope {
  std::optional<std::string> as_of;
  std::optional<std::string> project;
  std::optional<std::string> host;
};
BOOST_DESCRIBE_STRUCT(ResumeScope, (), (as_of, project, host))

struct LeftOut {
  std::string instance_id;
  std::string reason;  // An ending, "still_open", "sandboxed" or "closed".
};
BOOST_DESCRIBE_STRUCT(LeftOut, (), (instance_id, reason))

struct Choice {
  std::vector<ResumeReply> previews;  // The reply to a dry run, for each that is taken.
  std::vector<LeftOut> left_out;
  std::vector<Error> failures;
};

// `harness` is as in ResumeArguments. Of those that ended on purpose, only the last day's are
// named.
Result<Choice> choose_lost(DaemonLink& daemon, const ResumeScope& scope,
                           const ResumeArguments& arguments);

}  // namespace rollcall
