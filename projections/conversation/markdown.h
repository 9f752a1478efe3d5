// Markdown that has been parsed, so that no reader has to.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/events/event.h"

namespace rollcall::conversation {

BOOST_DEFINE_ENUM_CLASS(NodeKind, kParagraph, kHeading, kQuote, kList, kOrderedList, kItem,
                        kCodeBlock, kRule, kTable, kRow, kHeaderCell, kCell, kText, kEmphasis,
                        kStrong, kStruck, kCode, kLink)

struct Node {
  NodeKind kind = NodeKind::kText;
  int64_t depth = 0;
  std::string text;
  int64_t number = 0;

  static constexpr std::string_view kSchemaName = "MarkdownNode";
  static constexpr std::string_view kRequired = "kind depth";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"", "Nodes are listed in reading order. Each is inside the last one of a lesser depth."},
      {"text",
       "Of text, its characters. Of a code block, its language. Of a link or an image, its "
       "address, which is to be shown and not followed."},
      {"number", "A heading's level, an ordered list's start, or 1 for a cell set to the right."},
  });

  bool is_inline() const { return kind >= NodeKind::kText; }
};
BOOST_DESCRIBE_STRUCT(Node, (), (kind, depth, text, number))

// A node, and then all that is inside it.
using Tree = std::span<const Node>;

// The trees that lie side by side in `nodes`.
inline std::vector<Tree> trees_in(std::span<const Node> nodes) {
  std::vector<Tree> trees;
  for (size_t start = 0, end = 1; start < nodes.size(); ++end) {
    if (end < nodes.size() && nodes[end].depth > nodes[start].depth) continue;
    trees.push_back(nodes.subspan(start, end - start));
    start = end;
  }
  return trees;
}

inline std::vector<Tree> children_of(Tree tree) { return trees_in(tree.subspan(1)); }

// Without any emphasis.
inline std::string text_of(Tree tree) {
  std::string text;
  for (const Node& node : tree) {
    if (node.kind == NodeKind::kText) text += node.text;
  }
  return text;
}

}  // namespace rollcall::conversation
