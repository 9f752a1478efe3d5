#include <numeric>

#include "core/base/text.h"
#include "tools/rollcall/commands/read/wrapping.h"

namespace rollcall {
namespace {

using conversation::Node;
using conversation::NodeKind;
using conversation::Tree;

constexpr size_t kNarrowestText = 20;
constexpr size_t kNarrowestColumn = 6;
constexpr size_t kColumnGap = 2;

size_t narrowed(size_t width, size_t by) {
  return width == 0 ? 0 : std::max(width, kNarrowestText + by) - by;
}

std::string rule_of(size_t width) {
  std::string rule;
  for (size_t i = 0; i < width; ++i) rule += "─";
  return styled(rule, Style::kFaint);
}

void add_pieces(std::span<const Node> nodes, Style style, std::vector<StyledText>& pieces) {
  for (const Tree tree : conversation::trees_in(nodes)) {
    const Node& node = tree[0];
    if (node.kind == NodeKind::kText) pieces.push_back({node.text, style});
    // Few terminals strike text out, and without that it would say the opposite.
    if (node.kind == NodeKind::kStruck) pieces.push_back({"~~", style});
    add_pieces(tree.subspan(1),
               node.kind == NodeKind::kStrong     ? Style::kBold
               : node.kind == NodeKind::kEmphasis ? Style::kItalic
               : node.kind == NodeKind::kCode     ? Style::kCode
                                                  : style,
               pieces);
    if (node.kind == NodeKind::kStruck) pieces.push_back({"~~", style});
    if (node.kind == NodeKind::kLink && node.text != conversation::text_of(tree))
      pieces.push_back({" (" + node.text + ')', Style::kFaint});
  }
}

std::vector<StyledText> pieces_of(std::span<const Node> nodes, Style style = Style::kPlain) {
  std::vector<StyledText> pieces;
  add_pieces(nodes, style, pieces);
  return pieces;
}

std::vector<WrappedLine> draw_cell(Tree cell, size_t width) {
  return wrap(pieces_of(cell.subspan(1),
                        cell[0].kind == NodeKind::kHeaderCell ? Style::kBold : Style::kPlain),
              width);
}

// The widest give way first.
std::vector<size_t> column_widths(const std::vector<Tree>& rows, size_t width) {
  std::vector<size_t> widths;
  for (const Tree row : rows) {
    const std::vector<Tree> cells = conversation::children_of(row);
    widths.resize(std::max(widths.size(), cells.size()), 1);
    for (size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], draw_cell(cells[i], 0)[0].width);
  }
  if (width == 0 || widths.empty()) return widths;
  for (size_t& one : widths) one = std::min(one, width);
  size_t total = std::reduce(widths.begin(), widths.end()) + kColumnGap * (widths.size() - 1);
  for (; total > width && std::ranges::max(widths) > kNarrowestColumn; --total)
    --*std::ranges::max_element(widths);
  return widths;
}

Lines draw_row(Tree row, const std::vector<size_t>& widths) {
  Lines lines;
  size_t left = 0;
  std::vector<size_t> ends;  // How far each line has come.
  const std::vector<Tree> cells = conversation::children_of(row);
  for (size_t column = 0; column < cells.size(); left += widths[column++] + kColumnGap) {
    const std::vector<WrappedLine> drawn = draw_cell(cells[column], widths[column]);
    lines.resize(std::max(lines.size(), drawn.size()));
    ends.resize(lines.size());
    for (size_t i = 0; i < drawn.size(); ++i) {
      if (drawn[i].shown.empty()) continue;
      const size_t spare = widths[column] - std::min(widths[column], drawn[i].width);
      const size_t start = std::max(ends[i], left + (cells[column][0].number == 1 ? spare : 0));
      lines[i].append(start - ends[i], ' ').append(drawn[i].shown);
      ends[i] = start + drawn[i].width;
    }
  }
  return lines;
}

Lines draw_table(Tree table, size_t width) {
  const std::vector<Tree> rows = conversation::children_of(table);
  const std::vector<size_t> widths = column_widths(rows, width);
  Lines lines;
  for (size_t i = 0; i < rows.size(); ++i) {
    std::ranges::move(draw_row(rows[i], widths), std::back_inserter(lines));
    if (i > 0) continue;
    Lines rules;
    std::ranges::transform(widths, std::back_inserter(rules), rule_of);
    lines.push_back(join(rules, std::string(kColumnGap, ' ')));
  }
  return lines;
}

Lines draw_blocks(std::span<const Node> nodes, size_t width);

// Code is never wrapped, so that it can be copied.
Lines draw_code(const std::string& code) {
  Lines lines = lines_in(code);
  for (std::string& line : lines) line = styled(line, Style::kCode);
  return prefixed(std::move(lines), "    ", "    ");
}

Lines draw_block(std::span<const Node> block, size_t width) {
  switch (block[0].kind) {
    case NodeKind::kHeading:
      return wrapped_lines(pieces_of(block, Style::kBold), width);
    case NodeKind::kQuote:
      return prefixed(draw_blocks(block.subspan(1), narrowed(width, 2)), "│ ", "│ ");
    case NodeKind::kList:
    case NodeKind::kOrderedList:
      return joined_items(block, "• ", [&](std::span<const Node> inside, size_t indent) {
        return draw_blocks(inside, narrowed(width, indent));
      });
    case NodeKind::kCodeBlock:
      return draw_code(conversation::text_of(block));
    case NodeKind::kRule:
      return {rule_of(kNarrowestText)};
    case NodeKind::kTable:
      return draw_table(block, width);
    default:
      return wrapped_lines(pieces_of(block), width);
  }
}

Lines draw_blocks(std::span<const Node> nodes, size_t width) {
  return joined_blocks(nodes,
                       [&](std::span<const Node> block) { return draw_block(block, width); });
}

class TerminalLayout : public Layout {
 public:
  explicit TerminalLayout(size_t width) : width_(width) {}

  Lines title(const std::string& text) const override {
    return wrapped_lines({{text, Style::kBold}}, width_);
  }

  Lines turn(const std::string& heading) const override {
    const size_t used = display_width(printable(heading)) + 4;
    return {rule_of(2) + ' ' + styled(heading, Style::kBold) + ' ' +
            rule_of(std::max(width_, used + 2) - used)};
  }

  Lines typed(const std::string& text) const override {
    return prefixed(wrapped_lines({{text, Style::kGood}}, narrowed(width_, 2)), "> ", "> ");
  }

  Lines markdown(std::span<const Node> nodes) const override { return draw_blocks(nodes, width_); }

  Lines note(const std::string& text) const override {
    return prefixed(wrapped_lines({{text, Style::kFaint}}, narrowed(width_, 2)), "· ", "  ");
  }

  Lines steps(const std::vector<Step>& steps) const override {
    Lines lines;
    for (const Step& step : steps) {
      const std::vector<StyledText> pieces = {
          {step.label + ' ', step.is_bad ? Style::kBad : Style::kFaint}, {step.text, Style::kCode}};
      std::ranges::move(prefixed(wrapped_lines(pieces, narrowed(width_, 4)), "· ", "    "),
                        std::back_inserter(lines));
    }
    return lines;
  }

  std::unique_ptr<Layout> inner() const override { return terminal_layout(narrowed(width_, 2)); }
  Lines inset(const Lines& lines) const override { return prefixed(lines, "│ ", "│ "); }

 private:
  const size_t width_;
};

}  // namespace

std::unique_ptr<Layout> terminal_layout(size_t width) {
  return std::make_unique<TerminalLayout>(width);
}

}  // namespace rollcall
