// Replies that are folded from the log on request.
#pragma once

#include "net/engine/context.h"

namespace rollcall {

void handle_activity(Context& context, Request request);

}  // namespace rollcall
