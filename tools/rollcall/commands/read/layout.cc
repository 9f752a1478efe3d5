#include "tools/rollcall/commands/read/layout.h"

#include "core/base/text.h"

namespace rollcall {

Lines lines_in(std::string_view text) {
  constexpr size_t kTabStop = 4;
  Lines lines;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::string spaced;
    for (const char c : line) {
      if (c == '\t') {
        spaced.append(kTabStop - spaced.size() % kTabStop, ' ');
      } else {
        spaced += c;
      }
    }
    lines.push_back(printable(spaced));
  }
  return lines;
}

Lines prefixed(Lines lines, const std::string& first, const std::string& rest) {
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string& prefix = i == 0 ? first : rest;
    lines[i].insert(0,
                    lines[i].empty() ? prefix.substr(0, prefix.find_last_not_of(' ') + 1) : prefix);
  }
  return lines;
}

void append_apart(Lines& lines, const Lines& more) {
  if (!lines.empty() && !more.empty()) lines.emplace_back();
  lines.insert(lines.end(), more.begin(), more.end());
}

std::vector<std::span<const conversation::Node>> blocks_in(
    std::span<const conversation::Node> nodes) {
  std::vector<std::span<const conversation::Node>> blocks;
  for (const conversation::Tree tree : conversation::trees_in(nodes)) {
    if (tree[0].is_inline() && !blocks.empty() && blocks.back()[0].is_inline()) {
      blocks.back() = {blocks.back().begin(), tree.end()};
    } else {
      blocks.push_back(tree);
    }
  }
  return blocks;
}

bool stands_apart(std::span<const conversation::Node> before,
                  std::span<const conversation::Node> block) {
  const bool is_list =
      block[0].kind == conversation::NodeKind::kList ||
      (block[0].kind == conversation::NodeKind::kOrderedList && block[0].number == 1);
  return !before.empty() && !(before[0].is_inline() && is_list);
}

}  // namespace rollcall
