// Reports from hooks and bridges, sent directly or by way of the spool.
#pragma once

#include "net/engine/writes.h"

namespace rollcall {

// A report is sent again only when it got no reply. If the first try was recorded all the same, the
// messages in that reply never reached the agent, and this makes them wait again.
void perform_report(Context& context, Json args, const Caller& caller,
                    std::function<void(Result<Written>)> then);

void handle_report(Context& context, Request request);

}  // namespace rollcall
