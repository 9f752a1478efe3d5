#include "core/base/markdown_text.h"

#include <cctype>

#include "core/base/text.h"

namespace rollcall {

std::string escaped_for_markdown(std::string_view typed) {
  const std::string text = printable(typed);
  const auto is_letter = [&](size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool inside_word = text[i] == '_' && is_letter(i - 1) && is_letter(i + 1);
    const bool begins_entity = text[i] == '&' && (is_letter(i + 1) || text[i + 1] == '#');
    if (begins_entity ||
        (std::string_view("\\`*_[<~|").find(text[i]) != std::string_view::npos && !inside_word))
      escaped += '\\';
    escaped += text[i];
  }
  return escaped;
}

}  // namespace rollcall
