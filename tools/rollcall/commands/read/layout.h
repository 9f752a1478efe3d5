// How the parts of a conversation are set out, in a terminal or in a Markdown file. Users' text
// comes in as it was recorded, and goes out harmless.
#pragma once

#include <functional>
#include <memory>

#include "projections/conversation/markdown.h"

namespace rollcall {

using Lines = std::vector<std::string>;

class Layout {
 public:
  // A call or other event, for a list of them.
  struct Step {
    std::string label;
    std::string text;  // It may have several lines.
    bool is_bad = false;
  };

  virtual ~Layout() = default;

  virtual Lines title(const std::string& text) const = 0;
  virtual Lines turn(const std::string& heading) const = 0;
  // What a person typed or chose.
  virtual Lines typed(const std::string& text) const = 0;
  virtual Lines markdown(std::span<const conversation::Node> nodes) const = 0;
  // One remark of rollcall's own.
  virtual Lines note(const std::string& text) const = 0;
  virtual Lines steps(const std::vector<Step>& steps) const = 0;
  // A sub-agent's conversation is set out by `inner`, and then passed to `inset`.
  virtual std::unique_ptr<Layout> inner() const = 0;
  virtual Lines inset(const Lines& lines) const = 0;
};

// A width of 0 wraps nothing.
std::unique_ptr<Layout> terminal_layout(size_t width);
std::unique_ptr<Layout> markdown_layout();

// Each made printable, with spaces for tabs.
Lines lines_in(std::string_view text);
// With `first` before the first line, and `rest` before each other.
Lines prefixed(Lines lines, const std::string& first, const std::string& rest);
// With an empty line between, unless either is empty.
void append_apart(Lines& lines, const Lines& more);
// Each block as `set_out` gives it, with empty lines between. A run of inline nodes is one block.
Lines joined_blocks(std::span<const conversation::Node> nodes,
                    const std::function<Lines(std::span<const conversation::Node>)>& set_out);
// Each item behind its bullet or number. `set_out` gets what is inside one, and its indent.
Lines joined_items(
    conversation::Tree list, const std::string& bullet,
    const std::function<Lines(std::span<const conversation::Node>, size_t)>& set_out);

}  // namespace rollcall
