#pragma once

#include <string>
#include <vector>

#include "core/os/files.h"

namespace rollcall {

// The files under a folder that hold the text, with tables and snapshots unpacked.
std::vector<std::string> files_holding(const Path& folder, std::string_view text);

}  // namespace rollcall
