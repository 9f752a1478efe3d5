#include "core/redaction/shell.h"

#include "core/redaction/finders.h"

namespace rollcall::redaction {
namespace {

// The size of the quoted part at `at`, or 0 if that quote ends a string around the command.
size_t quoted_size(Text word, size_t at) {
  const Text quote = word.substr(at, 1);
  const Text inside = word.substr(at + 1);
  const char before = char_at(word, at - 1);
  if (at > 0 && !is_in(before, "=:") && is_in(first_of(inside), " \r\n),;")) return 0;
  if (at > 2 && quote == "'" && kLetter(before) && kLetter(first_of(inside))) return 1;
  const size_t end = find_closing(inside, quote);
  return end == Text::npos ? 0 : end + 2;
}

// The size of the next piece of a word, or 0 at its end.
size_t piece_size(Text word, size_t at) {
  const Text rest = word.substr(at);
  const char c = rest.front();
  if (kAlnum(c)) return 1;
  if (c == '\\') return is_in(char_at(rest, 1), "\r\n") ? 0 : 2;
  if (c == '"' || c == '\'') return quoted_size(word, at);
  if (c == '(') {
    const Text group =
        up_to(rest.substr(0, kGlanceBytes), char_at(word, at - 1) == '$' ? ")\n" : ") \n");
    return group.size() + (char_at(rest, group.size()) == ')' ? 1 : 0);
  }
  return is_in(c, " \t\r\n;&|)`") ? 0 : 1;
}

Text word_at(Text text) {
  size_t size = 0;
  while (size < text.size()) {
    const size_t piece = piece_size(text, size);
    if (piece == 0) break;
    size += piece;
  }
  return text.substr(0, size);
}

}  // namespace

ShellCommand read_command(Text text) {
  ShellCommand command;
  for (;;) {
    command.rest = skip_gap(text);
    const Text word = word_at(command.rest);
    if (word.empty() || word == "#") return command;
    command.words.push_back(word);
    text = command.rest.substr(word.size());
  }
}

Text unquoted(Text word) {
  if (word.starts_with("$'")) word.remove_prefix(1);
  if (word.size() >= 4 && word.starts_with("\\\"") && word.ends_with("\\\""))
    return word.substr(2, word.size() - 4);
  const bool is_quoted = word.size() >= 2 && kQuote(word.front()) && word.back() == word.front();
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

Text inline_input(const ShellCommand& command) {
  const auto& words = command.words;
  for (size_t i = 0; i < words.size(); ++i) {
    Text word = words[i];
    if (take(word, "<<<"))
      return unquoted(word.empty() && i + 1 < words.size() ? words[i + 1] : word);
    if (!word.starts_with("<<")) continue;
    Text lines = command.rest.substr(0, 16 * kGlanceBytes);
    take_piece(lines, '\n');
    return skip(up_to(lines, "\r\n"), kBlank);
  }
  return {};
}

}  // namespace rollcall::redaction
