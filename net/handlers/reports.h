// Reports from hooks and bridges, sent directly or by way of the spool.
#pragma once

#include "net/engine/writer.h"

namespace rollcall {

// A report is sent again only when it got no reply. If the first try was recorded all the same, the
// messages in that reply never reached the agent, and this makes them wait again.
void perform_report(Writer& writer, Report report, const Call& call, Writer::Then then);

Status handle_report(Writer& writer, Report report, Call& call);

}  // namespace rollcall
