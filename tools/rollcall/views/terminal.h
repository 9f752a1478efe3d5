// Output for people. Users' text goes through here, so that it cannot steer the terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rollcall {

enum class Style { kPlain, kBold, kFaint, kGood, kAttention, kBad, kItalic, kCode };

bool stdout_is_terminal();
// Of the terminal, or 0 if the output is not one.
size_t terminal_width();
size_t terminal_height();

// Made printable, and cut to a number of columns.
std::string fitted(std::string_view text, size_t width);

// Made printable, and coloured if the output is a terminal and NO_COLOR is not set.
std::string styled(std::string_view text, Style style = Style::kPlain);

// One line, made printable.
void say(std::string_view line, Style style = Style::kPlain);
// Many, each made printable.
void say_lines(std::string_view text);
// Text that is printable already.
void print_raw(std::string_view text);
// One line on stderr.
void warn(std::string_view message);
// One line of JSON, byte for byte; on a terminal, with escapes for the controls that JSON allows.
void print_json(std::string_view line);

struct Cell {
  Cell(std::string text, Style style = Style::kPlain) : text(std::move(text)), style(style) {}
  Cell(const char* text, Style style = Style::kPlain) : Cell(std::string(text), style) {}

  std::string text;
  Style style;
};

class Table {
 public:
  // With headings, a column that is empty in every row is left out.
  explicit Table(const std::vector<std::string>& headings = {});

  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  // To fit `width`, if that is not 0, the widest of the `elastic` columns are cut.
  std::string render(size_t width = 0, const std::vector<size_t>& elastic = {}) const;

 private:
  std::vector<std::vector<Cell>> rows_;
  bool has_headings_;
};

}  // namespace rollcall
