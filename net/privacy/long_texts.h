// How much is kept of a prompt or a reply. Its secrets must be gone first, since the end of a key
// does not look like one.
#pragma once

#include <string>

namespace rollcall {

inline constexpr size_t kProseChars = 16'000;

// A task is at a text's start and a question at its end, so it is the middle that goes.
std::string keep_both_ends(std::string text);
// For a text whose end is not known.
std::string keep_start(std::string text);

}  // namespace rollcall
