// Styled text, broken into lines of a terminal.
#pragma once

#include "tools/rollcall/commands/read/layout.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

struct StyledText {
  std::string text;
  Style style = Style::kPlain;
};

struct WrappedLine {
  std::string shown;
  size_t width = 0;
};

// At line breaks, at spaces and, where a word is too long, between characters. A width of 0 keeps
// each line whole.
std::vector<WrappedLine> wrap(const std::vector<StyledText>& pieces, size_t width);
Lines wrapped_lines(const std::vector<StyledText>& pieces, size_t width);

}  // namespace rollcall
