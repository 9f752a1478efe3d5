#include "net/privacy/long_texts.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/json/codec.h"

namespace rollcall {
namespace {

constexpr size_t kProseJsonBytes = 48 * limits::kKiB;
constexpr size_t kLongestFence = 8;
constexpr size_t kMostJsonBytesOfAByte = 6;

// The fence of the block of code that is open at the end of this Markdown, if any is.
std::string_view open_fence_after(std::string_view text) {
  std::string_view open;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (!line.starts_with("```") && !line.starts_with("~~~")) continue;
    const std::string_view fence = line.substr(0, line.find_first_not_of(line[0]));
    if (open.empty()) {
      open = fence.substr(0, kLongestFence);
    } else if (fence == line && fence.starts_with(open)) {
      open = {};
    }
  }
  return open;
}

// A block of code that the cut goes through is closed before it and opened after it. Otherwise the
// rest would be read inside out.
std::string without_middle(std::string_view text, size_t max_chars) {
  if (count_chars(text) <= max_chars) return std::string(text);
  const size_t half = max_chars / 2 - kLongestFence - 2;
  std::string kept = shorten(text, half);
  const std::string_view end = last_chars(text, half);
  if (const std::string fence(open_fence_after(kept)); !fence.empty()) kept += '\n' + fence;
  if (const std::string_view fence = open_fence_after(text.substr(0, text.size() - end.size()));
      !fence.empty())
    kept.append("\n").append(fence);
  return kept.append("\n…").append(end);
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
