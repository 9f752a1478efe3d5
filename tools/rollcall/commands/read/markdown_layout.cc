// A reply is written anew from its nodes, so that it has no link, image or tag, and a fence that it
// left open ends with it.
#include "core/base/markdown_text.h"
#include "core/base/text.h"
#include "tools/rollcall/commands/read/layout.h"

namespace rollcall {
namespace {

using conversation::Node;
using conversation::NodeKind;
using conversation::Tree;

// More of them than the text has in a row.
std::string backticks_for(std::string_view text, size_t at_least) {
  size_t longest = 0;
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  std::string backticks(std::max(at_least, longest + 1), '`');
  return backticks;
}

std::string code_span(const std::string& text) {
  if (trim(text).empty()) return {};
  const std::string ticks = backticks_for(text, 1);
  return fmt::format("{0}{1}{2}{1}{0}", ticks, ticks.size() > 1 ? " " : "",
                     join(lines_in(text), " "));
}

Lines fenced(const std::string& code, std::string language = {}) {
  std::erase_if(language,
                [](unsigned char c) { return std::isalnum(c) == 0 && c != '+' && c != '-'; });
  const std::string fence = backticks_for(code, 3);
  Lines lines = lines_in(code);
  lines.insert(lines.begin(), fence + language);
  lines.push_back(fence);
  return lines;
}

// With a line break for each of the text's.
std::string escaped_text(std::string_view text) {
  Lines lines = lines_in(text);
  for (std::string& line : lines) line = escaped_for_markdown(line);
  return join(lines, "\n") + (text.ends_with('\n') ? "\n" : "");
}

std::string write_inline(std::span<const Node> nodes, bool is_in_cell = false) {
  std::string text;
  for (const Tree tree : conversation::trees_in(nodes)) {
    const Node& node = tree[0];
    const auto add_code = [&](const std::string& code) {
      // Two spans that touched would be read as one longer mark.
      if (text.ends_with('`')) text += ' ';
      for (const char c : code_span(code))
        text += c == '|' && is_in_cell ? "\\|" : std::string(1, c);
    };
    if (node.kind == NodeKind::kText) {
      text += escaped_text(node.text);
    } else if (node.kind == NodeKind::kCode) {
      add_code(conversation::text_of(tree));
    } else if (node.kind == NodeKind::kLink && node.text == conversation::text_of(tree)) {
      add_code(node.text);
    } else if (node.kind == NodeKind::kLink) {
      text += write_inline(tree.subspan(1), is_in_cell) + " (";
      add_code(node.text);
      text += ')';
    } else {
      const char* mark = node.kind == NodeKind::kStrong     ? "**"
                         : node.kind == NodeKind::kStruck   ? "~~"
                         : node.kind == NodeKind::kEmphasis ? "*"
                                                            : "";
      text += mark + write_inline(tree.subspan(1), is_in_cell) + mark;
    }
  }
  return text;
}

// Escaped text, such that no line of it begins a block, and each ends where it does now.
Lines paragraph_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    std::string line(trim(take_line(text)));
    const size_t first = line.find_first_not_of("0123456789");
    if (first != std::string::npos &&
        std::string_view(first == 0 ? "#>-+=" : ".)").find(line[first]) != std::string_view::npos)
      line.insert(first, "\\");
    if (!line.empty() && !lines.empty() && !lines.back().empty()) lines.back() += "  ";
    lines.push_back(std::move(line));
  }
  return lines;
}

Lines write_table(Tree table) {
  Lines lines;
  for (const Tree row : conversation::children_of(table)) {
    std::string line = "|";
    std::string rule = "|";
    for (const Tree cell : conversation::children_of(row)) {
      line += ' ' + write_inline(cell.subspan(1), true) + " |";
      rule += cell[0].number == 1 ? " ---: |" : " --- |";
    }
    lines.push_back(std::move(line));
    if (lines.size() == 1) lines.push_back(std::move(rule));
  }
  return lines;
}

Lines write_blocks(std::span<const Node> nodes);

Lines write_block(std::span<const Node> block) {
  constexpr int64_t kLevelOfATurn = 2;
  constexpr int64_t kDeepestLevel = 6;
  switch (block[0].kind) {
    case NodeKind::kHeading:
      return {
          std::string(static_cast<size_t>(std::min(block[0].number + kLevelOfATurn, kDeepestLevel)),
                      '#') +
          ' ' + join(split(write_inline(block), '\n'), " ")};
    case NodeKind::kQuote:
      return prefixed(write_blocks(block.subspan(1)), "> ", "> ");
    case NodeKind::kList:
    case NodeKind::kOrderedList:
      return joined_items(
          block, "- ", [](std::span<const Node> inside, size_t) { return write_blocks(inside); });
    case NodeKind::kCodeBlock:
      return fenced(conversation::text_of(block), block[0].text);
    case NodeKind::kRule:
      return {"___"};
    case NodeKind::kTable:
      return write_table(block);
    default:
      return paragraph_of(write_inline(block));
  }
}

Lines write_blocks(std::span<const Node> nodes) { return joined_blocks(nodes, write_block); }

class MarkdownLayout : public Layout {
 public:
  Lines title(const std::string& text) const override {
    return {"# " + escaped_for_markdown(text)};
  }
  Lines turn(const std::string& heading) const override {
    return {"## " + escaped_for_markdown(heading)};
  }

  // A paragraph would lose the indents of pasted code.
  Lines typed(const std::string& text) const override {
    const bool has_indents =
        text.find("\n ") != std::string::npos || text.find("\n\t") != std::string::npos;
    return prefixed(has_indents ? fenced(text) : paragraph_of(escaped_text(text)), "> ", "> ");
  }

  Lines markdown(std::span<const Node> nodes) const override { return write_blocks(nodes); }

  Lines note(const std::string& text) const override {
    return {'*' + escaped_for_markdown(one_line(text, text.size())) + '*'};
  }

  Lines steps(const std::vector<Step>& steps) const override {
    Lines lines;
    for (const Step& step : steps) {
      const bool is_one_line = step.text.find('\n') == std::string::npos;
      Lines item = is_one_line ? Lines() : fenced(step.text);
      item.insert(item.begin(), escaped_for_markdown(step.label) +
                                    (is_one_line ? ' ' + code_span(step.text) : ""));
      std::ranges::move(prefixed(std::move(item), "- ", "  "), std::back_inserter(lines));
    }
    return lines;
  }

  std::unique_ptr<Layout> inner() const override { return markdown_layout(); }
  Lines inset(const Lines& lines) const override { return prefixed(lines, "> ", "> "); }
};

}  // namespace

std::unique_ptr<Layout> markdown_layout() { return std::make_unique<MarkdownLayout>(); }

}  // namespace rollcall
