// The path of every write: decide, commit, reply.
#pragma once

#include "net/engine/context.h"

namespace rollcall {

struct Written {
  InstanceId subject;
  std::optional<Seq> seq;  // Absent if nothing was appended.
  Json reply;              // The decision's own fields.
};

using Decide = std::function<Result<Decision>(const Registry&, const Json& args, const World&)>;

// Decides and commits, unless the request id shows this to be a retry. `then` runs once whatever
// its outcome rests on is synced.
void perform_write(Context& context, const Operation& operation, Json args, const Caller& caller,
                   const Decide& decide, std::function<void(Result<Written>)> then);

// The instance's fields, the seq, and the decision's own fields.
std::string write_reply(const Context& context, const Written& written);

// A handler that does just those two things.
Handler writing(Decider decide);

}  // namespace rollcall
