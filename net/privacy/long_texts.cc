#include "net/privacy/long_texts.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/json/codec.h"

namespace rollcall {
namespace {

constexpr size_t kProseJsonBytes = 48 * limits::kKiB;
constexpr size_t kMostJsonBytesOfAByte = 6;

std::string without_middle(std::string_view text, size_t max_chars) {
  if (count_chars(text) <= max_chars) return std::string(text);
  const size_t half = max_chars / 2 - 1;
  return shorten(text, half).append("\n…").append(last_chars(text, half));
}

std::string cut_to_fit(std::string text, std::string (*cut)(std::string_view, size_t)) {
  if (text.size() * kMostJsonBytesOfAByte < kProseJsonBytes) return text;
  size_t chars = std::min(count_chars(text), kProseChars);
  while (true) {
    std::string kept = cut(text, chars);
    const size_t bytes = encode(kept).size();
    if (bytes <= kProseJsonBytes) return kept;
    chars = chars * kProseJsonBytes / bytes - 1;
  }
}

}  // namespace

std::string keep_both_ends(std::string text) { return cut_to_fit(std::move(text), without_middle); }

std::string keep_start(std::string text) { return cut_to_fit(std::move(text), shorten); }

}  // namespace rollcall
