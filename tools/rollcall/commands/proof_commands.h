#pragma once

#include "tools/rollcall/cli/command.h"

namespace rollcall {

Result<int> export_window(Invocation& invocation);
Result<int> verify(Invocation& invocation);

// The note in the file that --head names, or empty.
Result<std::string> take_earlier_head(Invocation& invocation);

}  // namespace rollcall
