#include "tools/rollcall/views/terminal.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/os/files.h"

namespace rollcall {
namespace {

winsize terminal_size() {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size;
}

}  // namespace

bool stdout_is_terminal() {
  static const bool is_terminal = isatty(STDOUT_FILENO) == 1;
  return is_terminal;
}

size_t terminal_width() { return terminal_size().ws_col; }
size_t terminal_height() { return terminal_size().ws_row; }

std::string styled(std::string_view text, Style style) {
  static const bool colour =
      stdout_is_terminal() && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  constexpr auto kCodes =
      std::to_array<std::string_view>({"", "1", "2", "32", "1;33", "31", "3", "36"});
  if (!colour || style == Style::kPlain || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(style)], printable(text));
}

void print_raw(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }
void say(std::string_view line, Style style) { print_raw(styled(line, style) + '\n'); }
void warn(std::string_view message) {
  std::fputs(("rollcall: " + printable(message) + '\n').c_str(), stderr);
}

void say_lines(std::string_view text) {
  while (!text.empty()) say(take_line(text));
}

void print_json(std::string_view line) {
  print_raw(printable(line));
  print_raw("\n");
}

Table::Table(const std::vector<std::string>& headings) : has_headings_(!headings.empty()) {
  if (!has_headings_) return;
  rows_.emplace_back();
  for (const std::string& heading : headings) rows_[0].emplace_back(heading, Style::kBold);
}

std::string fitted(std::string_view text, size_t width) {
  std::string shown = shorten(printable(text), width);
  for (size_t chars = count_chars(shown); display_width(shown) > width && chars > 1;)
    shown = shorten(shown, --chars);
  return shown;
}

std::string Table::render(size_t width, const std::vector<size_t>& elastic) const {
  const auto width_of = [](const Cell& cell) { return display_width(printable(cell.text)); };
  std::vector<size_t> widths(rows_.empty() ? 0 : rows_[0].size());
  for (size_t column = 0; column < widths.size(); ++column) {
    for (size_t row = has_headings_ ? 1 : 0; row < rows_.size(); ++row) {
      widths[column] = std::max(widths[column], width_of(rows_[row][column]));
    }
    if (has_headings_ && widths[column] > 0)
      widths[column] = std::max(widths[column], width_of(rows_[0][column]));
  }
  constexpr size_t kNarrowest = 8;
  size_t total = 0;
  for (const size_t one : widths) total += one > 0 ? one + 2 : 0;
  for (; width > 0 && total > width + 2 && !elastic.empty(); --total) {
    size_t& widest =
        widths[std::ranges::max(elastic, {}, [&](size_t column) { return widths[column]; })];
    if (widest <= kNarrowest) break;
    --widest;
  }
  std::string text;
  for (const std::vector<Cell>& row : rows_) {
    for (size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      const Cell& whole = row[column];
      const Cell cell = width_of(whole) > widths[column]
                            ? Cell(fitted(whole.text, widths[column]), whole.style)
                            : whole;
      text += styled(cell.text, cell.style);
      text.append(widths[column] - width_of(cell) + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace rollcall
