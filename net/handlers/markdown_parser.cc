#include "net/handlers/markdown_parser.h"

#include <map>

#include <md4c.h>
#include <re2/re2.h>

namespace rollcall {
namespace {

using conversation::Node;
using conversation::NodeKind;

constexpr size_t kMostNodes = 20'000;
constexpr int64_t kDeepestNode = 32;

std::string attribute_text(const MD_ATTRIBUTE& attribute) {
  return attribute.size > 0 ? std::string(attribute.text, attribute.size) : std::string();
}

// Nothing for a part that only holds others.
std::optional<Node> block_node(MD_BLOCKTYPE type, void* detail) {
  switch (type) {
    case MD_BLOCK_P:
      return Node{NodeKind::kParagraph};
    case MD_BLOCK_H:
      return Node{.kind = NodeKind::kHeading,
                  .number = static_cast<MD_BLOCK_H_DETAIL*>(detail)->level};
    case MD_BLOCK_QUOTE:
      return Node{NodeKind::kQuote};
    case MD_BLOCK_UL:
      return Node{NodeKind::kList};
    case MD_BLOCK_OL:
      return Node{.kind = NodeKind::kOrderedList,
                  .number = static_cast<MD_BLOCK_OL_DETAIL*>(detail)->start};
    case MD_BLOCK_LI:
      return Node{NodeKind::kItem};
    case MD_BLOCK_CODE:
      return Node{.kind = NodeKind::kCodeBlock,
                  .text = attribute_text(static_cast<MD_BLOCK_CODE_DETAIL*>(detail)->lang)};
    case MD_BLOCK_HR:
      return Node{NodeKind::kRule};
    case MD_BLOCK_TABLE:
      return Node{NodeKind::kTable};
    case MD_BLOCK_TR:
      return Node{NodeKind::kRow};
    case MD_BLOCK_TH:
    case MD_BLOCK_TD:
      return Node{
          .kind = type == MD_BLOCK_TH ? NodeKind::kHeaderCell : NodeKind::kCell,
          .number = static_cast<MD_BLOCK_TD_DETAIL*>(detail)->align == MD_ALIGN_RIGHT ? 1 : 0};
    default:
      return std::nullopt;
  }
}

std::optional<Node> span_node(MD_SPANTYPE type, void* detail) {
  switch (type) {
    case MD_SPAN_EM:
      return Node{NodeKind::kEmphasis};
    case MD_SPAN_STRONG:
      return Node{NodeKind::kStrong};
    case MD_SPAN_DEL:
      return Node{NodeKind::kStruck};
    case MD_SPAN_CODE:
      return Node{NodeKind::kCode};
    case MD_SPAN_A:
      return Node{.kind = NodeKind::kLink,
                  .text = attribute_text(static_cast<MD_SPAN_A_DETAIL*>(detail)->href)};
    case MD_SPAN_IMG:
      return Node{.kind = NodeKind::kLink,
                  .text = attribute_text(static_cast<MD_SPAN_IMG_DETAIL*>(detail)->src)};
    default:
      return std::nullopt;
  }
}

// Its functions give md4c 0 to go on.
struct NodeList {
  static NodeList& of(void* list) { return *static_cast<NodeList*>(list); }

  int enter(std::optional<Node> node) {
    is_node.push_back(node.has_value());
    if (!node) return 0;
    node->depth = depth++;
    nodes.push_back(std::move(*node));
    return nodes.size() > kMostNodes || depth > kDeepestNode ? -1 : 0;
  }

  int leave() {
    if (is_node.back()) --depth;
    is_node.pop_back();
    return 0;
  }

  int add_text(std::string_view text) {
    if (nodes.empty() || nodes.back().kind != NodeKind::kText || nodes.back().depth != depth)
      nodes.push_back({NodeKind::kText, depth});
    nodes.back().text += text;
    return 0;
  }

  std::vector<Node> nodes;
  std::vector<bool> is_node;  // For each part that is open.
  int64_t depth = 0;
};

// In a table, even code has a backslash before a bar, and md4c leaves that in.
void unescape_bars(std::vector<Node>& nodes) {
  NodeKind block = NodeKind::kParagraph;
  for (Node& node : nodes) {
    if (!node.is_inline()) block = node.kind;
    if (block != NodeKind::kCell && block != NodeKind::kHeaderCell) continue;
    for (size_t at = node.text.find("\\|"); at != std::string::npos;
         at = node.text.find("\\|", at + 1))
      node.text.erase(at, 1);
  }
}

// Noncharacters, which stand in for these signs while the text is parsed.
constexpr std::string_view kForStar = "\uFDD0";
constexpr std::string_view kForUnderscore = "\uFDD1";

// Read as emphasis, src/*.ts and __init__.py would name other files.
std::string with_names_guarded(std::string_view text) {
  static const RE2 name(R"((\*\*/\*|/\*\*/\*?|/\*\.|(?:^|\s)\*\.\w|\b__\w+__\.\w))");
  std::string guarded;
  re2::StringPiece rest(text.data(), text.size());
  re2::StringPiece found;
  while (RE2::PartialMatch(rest, name, &found)) {
    guarded.append(rest.data(), found.data());
    for (const char c : found)
      guarded += c == '*' ? kForStar : c == '_' ? kForUnderscore : std::string_view(&c, 1);
    rest.remove_prefix(static_cast<size_t>(found.data() - rest.data()) + found.size());
  }
  return guarded.append(rest.data(), rest.size());
}

void restore_names(std::vector<Node>& nodes) {
  static const RE2 star{std::string(kForStar)};
  static const RE2 underscore{std::string(kForUnderscore)};
  for (Node& node : nodes) {
    RE2::GlobalReplace(&node.text, star, "*");
    RE2::GlobalReplace(&node.text, underscore, "_");
  }
}

// Any other stays as it was written.
std::string_view entity_meaning(std::string_view entity) {
  static const std::map<std::string_view, std::string_view> meanings = {
      {"&amp;", "&"},   {"&lt;", "<"},  {"&gt;", ">"},
      {"&quot;", "\""}, {"&#39;", "'"}, {"&nbsp;", " "}};
  const auto found = meanings.find(entity);
  return found == meanings.end() ? entity : found->second;
}

}  // namespace

std::vector<Node> parse_markdown(std::string_view text) {
  MD_PARSER parser{};
  parser.flags = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_NOHTML;
  parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* list) {
    return NodeList::of(list).enter(block_node(type, detail));
  };
  parser.leave_block = [](MD_BLOCKTYPE, void*, void* list) { return NodeList::of(list).leave(); };
  parser.enter_span = [](MD_SPANTYPE type, void* detail, void* list) {
    return NodeList::of(list).enter(span_node(type, detail));
  };
  parser.leave_span = [](MD_SPANTYPE, void*, void* list) { return NodeList::of(list).leave(); };
  parser.text = [](MD_TEXTTYPE type, const MD_CHAR* start, MD_SIZE size, void* list) {
    const std::string_view piece(start, size);
    return NodeList::of(list).add_text(type == MD_TEXT_ENTITY ? entity_meaning(piece) : piece);
  };
  NodeList list;
  const std::string guarded = with_names_guarded(text);
  if (md_parse(guarded.data(), static_cast<MD_SIZE>(guarded.size()), &parser, &list) != 0)
    return {{NodeKind::kParagraph}, {NodeKind::kText, 1, std::string(text)}};
  restore_names(list.nodes);
  unescape_bars(list.nodes);
  return std::move(list.nodes);
}

}  // namespace rollcall
