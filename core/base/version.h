#pragma once

#include <string_view>

namespace rollcall {

std::string_view version();

}  // namespace rollcall
