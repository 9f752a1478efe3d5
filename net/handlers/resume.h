// Briefs, and resuming.
#pragma once

#include "net/engine/context.h"

namespace rollcall {

void handle_brief(Context& context, Request request);
void handle_resume(Context& context, const Request& request);

}  // namespace rollcall
