#pragma once

#include "projections/conversation/markdown.h"

namespace rollcall {

// As GitHub reads it, but HTML stays text, an image is a link, and every line break is kept. Text
// that would make a vast number of nodes is one paragraph.
std::vector<conversation::Node> parse_markdown(std::string_view text);

}  // namespace rollcall
