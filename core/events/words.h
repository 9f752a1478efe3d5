// Which of an event's texts are people's words: the rule for erasing.
//
// Followers apply it to their own copies, and must get the same bytes. So it is frozen: a change is
// a new rule with a new number, beside this one. docs/privacy.md has it for readers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rollcall {

inline constexpr int kErasureRule = 1;
inline constexpr std::string_view kErased = "[ERASED]";

struct Wordless {
  std::string data;
  std::vector<std::string_view> words;  // What went, as JSON strings in the data that was given.
};

// `data` is an event's. What is kept stays byte for byte, and a second pass changes nothing.
Wordless without_words(std::string_view type, std::string_view data);

}  // namespace rollcall
