// Which instances `resume --all` takes.
#pragma once

#include "tools/rollcall/cli/daemon_link.h"

namespace rollcall {

struct LeftOut {
  std::string instance_id;
  std::string reason;  // An ending, "still_open" or "closed".
};

struct Choice {
  std::vector<Json> previews;  // The reply to a dry run, for each that is taken.
  std::vector<LeftOut> left_out;
  std::vector<Error> failures;
};

// `args` are the command's. Of those that ended on purpose, only the last day's are named.
Result<Choice> choose_lost(DaemonLink& daemon, const Json& args);

}  // namespace rollcall
