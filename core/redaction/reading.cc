#include "core/redaction/reading.h"

namespace rollcall::redaction {

bool is_listed(Text word, Text list) {
  if (word.empty()) return false;
  const char first = lower(word.front());
  for (size_t at = list.find(first); at != Text::npos; at = list.find(first, at + 1)) {
    if (at > 0 && list[at - 1] != ' ') continue;
    if (kSpace(char_at(list, at + word.size())) &&
        std::ranges::equal(word, list.substr(at, word.size()), {}, lower))
      return !contains(word, " ");
  }
  return false;
}

bool starts_with_listed(Text text, Text list) {
  return any_listed(list, [&](Text prefix) { return take(text, prefix); });
}

bool ends_with_listed(Text text, Text list) {
  return any_listed(list, [&](Text ending) {
    return std::ranges::equal(tail(text, ending.size()), ending, {}, lower);
  });
}

Text take_word(Text& name) {
  while (!name.empty() && !kLetter(name.front())) name.remove_prefix(1);
  size_t size = leading(name, kUpper).size();
  const size_t lowers = leading(name.substr(size), kLower).size();
  // The last capital of "APIKey" begins the next word.
  size = size > 1 && lowers > 1 ? size - 1 : size + lowers;
  const Text word = name.substr(0, size);
  name.remove_prefix(size);
  return word;
}

Text skip_gap(Text text) {
  do {
    text = skip(text, kBlank);
  } while (take(text, "\\\n") || take(text, "\\\r\n"));
  return text;
}

size_t find_closing(Text text, Text quote) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == quote.front() && text.substr(at).starts_with(quote)) return at;
    if (text[at] == '\\' && quote == "\"") ++at;
  }
  return Text::npos;
}

}  // namespace rollcall::redaction
