// Whether this process is where the home's daemon belongs, or in a sandbox that has it mounted.
#pragma once

#include "core/home/home.h"

namespace rollcall {

Status note_place_of_daemon(const Home& home);
// A container that keeps a home of its own is not taken for a stranger when it starts again.
bool is_away_from_daemon(const Home& home);

}  // namespace rollcall
