#include "core/redaction/literal.h"

#include "core/redaction/finders.h"

namespace rollcall::redaction {
namespace {

struct Quotes {
  Text opening;
  Text closing;
};

constexpr auto kQuotes = std::to_array<Quotes>({
    {R"(""")", R"(""")"},
    {"'''", "'''"},
    {"\\\"", "\\\""},
    {"\"", "\""},
    {"'", "'"},
    {"`", "`"},
    {"“", "”"},
    {"‘", "’"},
    {"<![CDATA[", "]]>"},
});

// Whether what follows a separator is something else than more of the value.
bool starts_anew(Text next) {
  const Text name = leading(next.substr(0, 40), kTerm);
  const Text rest = next.substr(name.size());
  if (name.empty()) return is_in(first_of(next), " \t\r\n&|\"'`");
  if (starts_with_listed(name, "user initial data integrated") && rest.starts_with(' '))
    return true;
  return rest.starts_with('=') && !is_in(char_at(rest, 1), "=\n ");
}

bool ends_bare_value(Text text) {
  const char c = text.front();
  const Text next = text.substr(1);
  if (kAlnum(c)) return false;
  if (kQuote(c)) return !kAlnum(first_of(next));
  if (c == '\\')
    return is_in(first_of(next), "\"\r\n") || (first_of(next) == 'n' && !kLower(char_at(next, 1)));
  return kSpace(c) || text.starts_with("</") || (is_in(c, ";&|,") && starts_anew(next));
}

// Without the punctuation of the sentence or the code around it.
Text without_closers(Text value) {
  const bool opens = has_any(value, Chars("([{"));
  while (is_in(last_of(value), opens ? ",;.:" : ",;.:)]}") && !value.ends_with("..."))
    value.remove_suffix(1);
  return value;
}

Literal read_bare(Text text) {
  size_t size = 0;
  while (size < text.size() && !ends_bare_value(text.substr(size))) {
    if (kQuote(text[size]) && is_in(char_at(text, size - 1), "=([,")) break;
    size += text.substr(size).starts_with("\\ ") ? 2 : 1;
  }
  const Text value = without_closers(text.substr(0, size));
  return {value, text.substr(value.size())};
}

}  // namespace

Literal read_literal(Text text) {
  const bool has_prefix = is_in(first_of(text), "$bfruNL@") && is_in(char_at(text, 1), "\"'");
  const Text start = drop(text, has_prefix ? 1 : 0);
  for (const auto& [opening, closing] : kQuotes) {
    if (!start.starts_with(opening)) continue;
    const Text inside = start.substr(opening.size());
    const Text value = inside.substr(0, find_closing(inside, closing));
    return {value, drop(inside, value.size() + closing.size()), opening};
  }
  return read_bare(text);
}

Literal glance_at_literal(Text text) { return read_literal(text.substr(0, kGlanceBytes)); }

bool is_closing_quote(Text before, Text text) {
  if (!kQuote(first_of(text))) return false;
  Text line = tail(before, kGlanceBytes);
  line.remove_prefix(line.rfind('\n') + 1);
  return std::ranges::count(line, text.front()) % 2 == 1 &&
         is_in(char_at(text, 1), " \t\r\n);,+.]|");
}

}  // namespace rollcall::redaction
