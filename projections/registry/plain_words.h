#pragma once

#include <string_view>

namespace rollcall {

// An ending, or a reason for going stale or closing, as a person would say it. A reason that a
// caller made up stays as it is.
std::string_view in_plain_words(std::string_view reason);

}  // namespace rollcall
