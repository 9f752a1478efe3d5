#pragma once

#include "eventlog/log.h"

namespace rollcall {

// Why work in the background is held up, as far as health may tell. The gravest comes last.
enum class Hindrance { kNone, kFailure, kNoRoom };

inline Hindrance hindrance_in(const Error& error) {
  return is_lack_of_room(error) ? Hindrance::kNoRoom : Hindrance::kFailure;
}

}  // namespace rollcall
