// Reports from hooks and bridges, sent directly or by way of the spool.
#pragma once

#include "net/engine/write_path.h"

namespace rollcall {

// A report is sent again only when it got no reply. If the first try was recorded all the same, the
// messages in that reply never reached the agent, and this makes them wait again.
void perform_report(WritePath& writes, Report report, const Call& call, WritePath::Then then);

Status handle_report(WritePath& writes, Report report, Call& call);

}  // namespace rollcall
