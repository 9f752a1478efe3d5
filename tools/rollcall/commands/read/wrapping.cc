#include "tools/rollcall/commands/read/wrapping.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// One character, and where its style comes from.
struct Glyph {
  std::string text;
  Style style = Style::kPlain;
  size_t width = 0;
};

// A list for each line of the text.
std::vector<std::vector<Glyph>> glyphs_of(const std::vector<StyledText>& pieces) {
  std::vector<std::vector<Glyph>> lines(1);
  for (const auto& [text, style] : pieces) {
    const Lines parts = lines_in(text);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (i > 0) lines.emplace_back();
      for (const char byte : parts[i]) {
        const bool continues = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
        if (!continues) lines.back().push_back({{}, style});
        lines.back().back().text += byte;
      }
    }
    if (text.ends_with('\n')) lines.emplace_back();
  }
  for (std::vector<Glyph>& line : lines) {
    for (Glyph& glyph : line) glyph.width = glyph.text.size() == 1 ? 1 : display_width(glyph.text);
  }
  return lines;
}

WrappedLine line_of(std::span<const Glyph> glyphs) {
  WrappedLine line;
  std::string run;
  for (size_t i = 0; i < glyphs.size(); ++i) {
    run += glyphs[i].text;
    line.width += glyphs[i].width;
    if (i + 1 == glyphs.size() || glyphs[i + 1].style != glyphs[i].style)
      line.shown += styled(std::exchange(run, {}), glyphs[i].style);
  }
  return line;
}

// How many of them go on the first line.
size_t first_break(std::span<const Glyph> glyphs, size_t width) {
  size_t last_space = 0;
  for (size_t i = 0, used = 0; i < glyphs.size(); ++i) {
    // Scripts of wide characters have no spaces.
    if (i > 0 && (glyphs[i].text == " " || glyphs[i].width > 1) && glyphs[i - 1].text != " ")
      last_space = i;
    used += glyphs[i].width;
    if (used > width && i > 0) return last_space > 0 ? last_space : i;
  }
  return glyphs.size();
}

}  // namespace

std::vector<WrappedLine> wrap(const std::vector<StyledText>& pieces, size_t width) {
  std::vector<WrappedLine> lines;
  for (const std::vector<Glyph>& whole : glyphs_of(pieces)) {
    std::span<const Glyph> rest = whole;
    if (rest.empty()) lines.emplace_back();
    while (!rest.empty()) {
      const size_t count = width == 0 ? rest.size() : first_break(rest, width);
      lines.push_back(line_of(rest.first(count)));
      rest = rest.subspan(count);
      while (!rest.empty() && rest[0].text == " ") rest = rest.subspan(1);
    }
  }
  return lines;
}

Lines wrapped_lines(const std::vector<StyledText>& pieces, size_t width) {
  Lines lines;
  for (WrappedLine& line : wrap(pieces, width)) lines.push_back(std::move(line.shown));
  return lines;
}

}  // namespace rollcall
