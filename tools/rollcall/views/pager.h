#pragma once

#include <string>

#include "core/base/error.h"

namespace rollcall {

// Through $PAGER or else less, which opens at `line` unless that is 0. With neither, it prints the
// text. Gives the pager's exit code.
Result<int> show_in_pager(const std::string& text, size_t line);

}  // namespace rollcall
