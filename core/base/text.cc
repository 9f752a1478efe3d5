#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <simdjson.h>
#include <utf8proc.h>

namespace rollcall {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

// Calls visit(code point, its bytes). An invalid byte has the code point -1.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t point = -1;
    const auto length = utf8proc_iterate(bytes_of(text), std::ssize(text), &point);
    const size_t taken = length > 0 ? static_cast<size_t>(length) : 1;
    visit(point, text.substr(0, taken));
    text.remove_prefix(taken);
  }
}

bool steers_terminal(int point) {
  return point < 0x20 || (point >= 0x7F && point < 0xA0) || (point >= 0x2028 && point <= 0x202E) ||
         (point >= 0x2066 && point <= 0x2069);
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view skip_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::optional<uint64_t> parse_count(std::string_view text) {
  uint64_t count = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, count);
  if (error != std::errc() || stop != end) return std::nullopt;
  return count;
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

std::string mend_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string mended;
  for_each_character(
      text, [&](int point, std::string_view bytes) { mended += point < 0 ? "\uFFFD" : bytes; });
  return mended;
}

size_t count_chars(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, starts_character));
}

std::string fold_case(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return ascii_lower(text);
  utf8proc_uint8_t* folded = nullptr;
  const auto length = utf8proc_map(bytes_of(text), std::ssize(text), &folded,
                                   utf8proc_option_t(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, &std::free);
  if (length < 0) return std::string(text);
  return {reinterpret_cast<char*>(folded), static_cast<size_t>(length)};
}

std::string shorten(std::string_view text, size_t max_chars) {
  size_t chars = 0;
  size_t last_start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!starts_character(text[i])) continue;
    if (++chars > max_chars) return std::string(text.substr(0, last_start)) + "…";
    last_start = i;
  }
  return std::string(text);
}

std::string_view last_chars(std::string_view text, size_t count) {
  size_t start = text.size();
  while (start > 0 && count > 0) {
    if (starts_character(text[--start])) --count;
  }
  return text.substr(start);
}

std::string one_line(std::string_view text, size_t max_chars) {
  text = trim(text);
  std::string line(std::min(text.size(), 4 * max_chars + 1), ' ');
  size_t size = 0;
  bool after_space = false;
  for (size_t i = 0; i < text.size() && size < line.size(); ++i) {
    const bool space = text[i] == ' ' || (text[i] >= '\t' && text[i] <= '\r');
    line[size] = space ? ' ' : text[i];
    size += static_cast<size_t>(!(space && after_space));  // With no branch: every replay is here.
    after_space = space;
  }
  line.resize(size);
  if (size <= max_chars) return line;
  return shorten(line, max_chars);
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' && c < 0x7F; }))
    return std::string(text);
  std::string out;
  for_each_character(text, [&](int point, std::string_view bytes) {
    if (!steers_terminal(point)) {
      out += bytes;
    } else if (point == '\n' || point == '\t') {
      out += point == '\n' ? "\\n" : "\\t";
    } else if (point < 0x20) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    } else {
      out += fmt::format("\\u{:04x}", point);
    }
  });
  return out;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  for_each_character(text, [&](int point, std::string_view) {
    width += point < 0 ? 1 : static_cast<size_t>(utf8proc_charwidth(point));
  });
  return width;
}

std::string without_tags(std::string_view text) {
  std::string plain(text);
  if (plain.find('<') == std::string::npos) return plain;
  static const RE2 tag(R"(<(\s*/?\s*[A-Za-z]+[-_][\w-]*(?:\s[^<>]*)?/?>))");
  RE2::GlobalReplace(&plain, tag, "‹\\1");
  return plain;
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) ||
           std::string_view("_-./:@+,").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace rollcall
