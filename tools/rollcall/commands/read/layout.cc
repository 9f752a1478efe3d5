#include "tools/rollcall/commands/read/layout.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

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

// An item's text and the list below it have no empty line between.
bool stands_apart(std::span<const conversation::Node> before,
                  std::span<const conversation::Node> block) {
  const bool is_list =
      block[0].kind == conversation::NodeKind::kList ||
      (block[0].kind == conversation::NodeKind::kOrderedList && block[0].number == 1);
  return !before.empty() && !(before[0].is_inline() && is_list);
}

}  // namespace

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

Lines joined_blocks(std::span<const conversation::Node> nodes,
                    const std::function<Lines(std::span<const conversation::Node>)>& set_out) {
  Lines lines;
  std::span<const conversation::Node> before;
  for (const std::span<const conversation::Node> block : blocks_in(nodes)) {
    if (stands_apart(std::exchange(before, block), block)) lines.emplace_back();
    std::ranges::move(set_out(block), std::back_inserter(lines));
  }
  return lines;
}

Lines joined_items(
    conversation::Tree list, const std::string& bullet,
    const std::function<Lines(std::span<const conversation::Node>, size_t)>& set_out) {
  Lines lines;
  int64_t number = list[0].number;
  for (const conversation::Tree item : conversation::children_of(list)) {
    const std::string sign =
        list[0].kind == conversation::NodeKind::kList ? bullet : fmt::format("{}. ", number++);
    const size_t indent = display_width(sign);
    Lines inside = set_out(item.subspan(1), indent);
    if (inside.empty()) inside.emplace_back();
    std::ranges::move(prefixed(std::move(inside), sign, std::string(indent, ' ')),
                      std::back_inserter(lines));
  }
  return lines;
}

}  // namespace rollcall
