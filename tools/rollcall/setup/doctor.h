// The checks that need no daemon. They only look.
#pragma once

#include "core/home/home.h"

namespace rollcall {

// A list of {check, severity, message, fix?}, where severity is "ok", "advice" or "problem".
// `health` is the daemon's report, or the one made for it when it does not answer.
Json examine_installation(const Home& home, const Json& health);

}  // namespace rollcall
