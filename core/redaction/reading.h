// Small steps through ASCII text. Each view that comes back lies within the one that went in.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace rollcall::redaction {

using Text = std::string_view;

// A set of bytes, spelled as in a pattern: "a-z_-".
class Chars {
 public:
  consteval explicit Chars(Text members) {
    for (size_t i = 0; i < members.size(); ++i) {
      const char first = members[i];
      if (i + 2 < members.size() && members[i + 1] == '-') i += 2;
      for (char c = first; c <= members[i]; ++c) has_[static_cast<unsigned char>(c)] = true;
    }
  }
  constexpr bool operator()(char c) const { return has_[static_cast<unsigned char>(c)]; }

 private:
  std::array<bool, 256> has_{};
};

inline constexpr Chars kDigit("0-9");
inline constexpr Chars kLower("a-z");
inline constexpr Chars kUpper("A-Z");
inline constexpr Chars kLetter("A-Za-z");
inline constexpr Chars kAlnum("A-Za-z0-9");
inline constexpr Chars kIdentifier("A-Za-z0-9_");
inline constexpr Chars kTerm("A-Za-z0-9_.-");
inline constexpr Chars kBlank(" \t");
inline constexpr Chars kSpace(" \t\r\n");
inline constexpr Chars kQuote("\"'`");

// Past either end there is a line break.
constexpr char char_at(Text text, size_t index) { return index < text.size() ? text[index] : '\n'; }
constexpr char first_of(Text text) { return char_at(text, 0); }
constexpr char last_of(Text text) { return char_at(text, text.size() - 1); }
constexpr char lower(char c) { return kUpper(c) ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_in(char c, Text set) { return set.find(c) != Text::npos; }
constexpr bool contains(Text text, Text part) { return text.find(part) != Text::npos; }

constexpr Text drop(Text text, size_t count) { return text.substr(std::min(count, text.size())); }
constexpr Text tail(Text text, size_t count) {
  return text.substr(text.size() - std::min(count, text.size()));
}
constexpr Text up_to(Text text, Text stops) {
  for (const char stop : stops) text = text.substr(0, text.find(stop));
  return text;
}

constexpr Text leading(Text text, const Chars& chars) {
  size_t size = 0;
  while (size < text.size() && chars(text[size])) ++size;
  return text.substr(0, size);
}

constexpr Text trailing(Text text, const Chars& chars) {
  size_t size = 0;
  while (size < text.size() && chars(text[text.size() - 1 - size])) ++size;
  return tail(text, size);
}

constexpr Text skip(Text text, const Chars& chars) {
  return text.substr(leading(text, chars).size());
}
constexpr Text skip_back(Text text, const Chars& chars) {
  return text.substr(0, text.size() - trailing(text, chars).size());
}
constexpr bool is_all(Text text, const Chars& chars) { return skip(text, chars).empty(); }
constexpr bool has_any(Text text, const Chars& chars) {
  return std::ranges::any_of(text, [&](char c) { return chars(c); });
}

// Removes the prefix, which is given in lower case, if the text has it in any case.
constexpr bool take(Text& text, Text prefix) {
  if (!std::ranges::equal(text.substr(0, prefix.size()), prefix, {}, lower)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes the first piece and its separator, and gives the piece.
constexpr Text take_piece(Text& text, char separator) {
  const Text piece = text.substr(0, text.find(separator));
  text = drop(text, piece.size() + 1);
  return piece;
}

// A list is words with a space between them.
constexpr bool any_listed(Text list, const auto& test) {
  while (!list.empty()) {
    if (test(take_piece(list, ' '))) return true;
  }
  return false;
}

// Whether the word, in any case, is in a list that is in lower case.
bool is_listed(Text word, Text list);
bool starts_with_listed(Text text, Text list);
bool ends_with_listed(Text text, Text list);

// Removes and gives the next run of letters, which also ends at a camel's hump.
Text take_word(Text& name);

// Past spaces, and line breaks that a backslash cancels.
Text skip_gap(Text text);

// Where the quote that was opened before `text` closes, or npos.
size_t find_closing(Text text, Text quote);

}  // namespace rollcall::redaction
