#include "core/redaction/separators.h"

#include "core/redaction/values.h"

namespace rollcall::redaction {
namespace {

using MaybeBinding = std::optional<Binding>;

// Quotes, brackets and Markdown's emphasis.
Text past_name(const Term& name) { return skip(name.after, Chars("\\\"'`]*")); }

MaybeBinding element(const Term& name) {
  if (!name.before.ends_with('<') && !name.before.ends_with(':')) return {};
  const size_t end = name.after.substr(0, 80).find('>');
  if (end == Text::npos || !is_in(first_of(name.after), "> ")) return {};
  const Text rest = skip(name.after.substr(end + 1), kSpace);
  const Text content = up_to(rest.substr(0, 8 * kGlanceBytes), "<");
  const bool is_closed = rest.substr(content.size()).starts_with("</");
  if (!is_closed && !rest.starts_with("<![")) return {};
  return Binding{Separator::kTight, rest};
}

// The name is one field's value, and the secret is the next one's.
MaybeBinding value_field(const Term& name) {
  Text rest = skip(name.after, Chars("\\\"', \t\r\n"));
  if (take(rest, "</key>")) {
    rest = skip(rest, kSpace);
    return take(rest, "<string>") ? MaybeBinding({Separator::kTight, rest}) : std::nullopt;
  }
  if (take(rest, ">")) {
    const bool is_named = name.before.ends_with("name=\"") || name.before.ends_with("key=\"");
    return is_named ? MaybeBinding({Separator::kTight, rest}) : std::nullopt;
  }
  if (take(rest, "{")) {
    rest = skip(rest, kSpace);
    if (!take(rest, "default")) return {};
  } else if (!take(rest, "value") && !take(rest, "parametervalue")) {
    return {};
  }
  rest = skip(rest, Chars("\\\"' "));
  if (!take(rest, ":") && !take(rest, "=")) return {};
  return Binding{Separator::kTight, skip(rest, kBlank)};
}

// Past the "str = " of "name: str = value", if it is there.
std::optional<Text> past_type(Text text) {
  const Text type = leading(text.substr(0, 40), Chars("A-Za-z0-9_&'[]<>|?. "));
  Text rest = text.substr(type.size());
  const bool is_type = type.ends_with(' ') && (contains(type, "str") || contains(type, "Str"));
  return is_type && take(rest, "=") ? std::optional(skip(rest, kBlank)) : std::nullopt;
}

// In YAML, "|" and ">" put the value on the next line. Code breaks a line before a long string.
Text past_line_break(Text rest) {
  const Text marker = leading(rest.substr(0, 2), Chars("|>+-"));
  if (!is_in(char_at(rest, marker.size()), "\r\n")) return rest;
  const Text next = skip(rest.substr(marker.size()), kSpace);
  const Text line = up_to(next.substr(0, kGlanceBytes), "\r\n");
  const bool is_alone = !contains(line, " ") && !has_any(skip_back(line, Chars("=")), Chars(":="));
  return is_alone && (!marker.empty() || is_password_like(line)) ? next : rest;
}

MaybeBinding colon(const Term& name, Text rest) {
  if (name.before.ends_with("${") && is_in(first_of(rest), "-="))
    return Binding{Separator::kTight, rest.substr(1)};
  // A path or an image and its tag, a test's verdict, a scope, and the second half of "a ? b : c".
  const bool is_tag =
      !kBlank(first_of(rest)) && is_in(last_of(name.before), "/:") && !name.before.ends_with(" /");
  if (is_tag || name.word == "PASS" || is_in(first_of(rest), ":?") || name.before.ends_with("? "))
    return {};
  if (rest.starts_with("** ")) rest.remove_prefix(2);
  rest = skip(rest, kBlank);
  if (const auto value = past_type(rest)) return Binding{Separator::kEquals, *value};
  return Binding{Separator::kColon, past_line_break(rest)};
}

MaybeBinding assignment(const Term& name) {
  const Text after = past_name(name);
  Text rest = skip(after, kBlank);
  const bool is_spaced = rest.size() < name.after.size();
  if (take(rest, "===") || take(rest, "==") || take(rest, "!==") || take(rest, "!="))
    return Binding{Separator::kArgument, skip(rest, kBlank)};
  if (take(rest, ":=") || take(rest, "?=") || take(rest, "=>") || take(rest, "<- ") ||
      take(rest, "||=") || (is_spaced && take(rest, "=")))
    return Binding{Separator::kEquals, past_line_break(skip(rest, kBlank))};
  if (take(rest, "=")) {
    if (!kBlank(first_of(rest))) return Binding{Separator::kTight, skip_gap(rest)};
    rest = skip(rest, kBlank);
    return kQuote(first_of(rest)) ? MaybeBinding({Separator::kEquals, rest}) : std::nullopt;
  }
  if (take(rest, ":")) return colon(name, rest);
  const auto value = rest.size() < after.size() ? past_type(rest) : std::nullopt;
  return value ? MaybeBinding({Separator::kEquals, *value}) : std::nullopt;
}

// After a flag, or in a statement that sets a variable without "=".
MaybeBinding spaced(const Term& name) {
  const Text rest = skip_gap(name.after);
  if (rest.size() == name.after.size() || is_in(first_of(rest), "-<>|&#(")) return {};
  const Text before = skip_back(tail(name.before, 40), kBlank);
  const Text verb = trailing(before, kTerm);
  const bool is_set = verb == "ENV" || is_listed(verb, "setenv setx define -x -gx -ux") ||
                      (is_listed(verb, "set") &&
                       ends_with_listed(before.substr(0, before.size() - 4), "config configure"));
  const bool is_flag = name.word.starts_with('-') && kLetter(first_of(skip(name.word, Chars("-"))));
  if (is_flag || is_set ||
      is_listed(name.word, "requirepass masterauth _authtoken _password _auth"))
    return Binding{Separator::kFlag, rest};
  return {};
}

// What a test types into a field: get("#password").type("X")
MaybeBinding typed(const Term& name) {
  Text rest = skip(past_name(name), Chars(") \n"));
  if (!take(rest, ".")) return {};
  const Text method = leading(rest, kIdentifier);
  rest.remove_prefix(method.size());
  if (!is_listed(method, "type fill send_keys sendkeys setvalue") || !take(rest, "(")) return {};
  return Binding{Separator::kArgument, rest};
}

MaybeBinding argument(const Term& name) {
  Text rest = past_name(name);
  const bool is_string = rest.size() < name.after.size();
  if (is_string && take(rest, ",")) {
    rest = skip(rest, kSpace);
    const bool is_flag =
        name.word.starts_with("--") && kQuote(first_of(rest)) && char_at(rest, 1) != '-';
    return Binding{is_flag ? Separator::kEquals : Separator::kArgument, rest};
  }
  if (!is_string && take(rest, "(")) return Binding{Separator::kArgument, skip(rest, kSpace)};
  rest = skip(rest, Chars(") "));
  if (take(rest, "||") || take(rest, "??") || (is_string && take(rest, "or ")))
    return Binding{Separator::kArgument, skip(rest, kBlank)};
  return {};
}

}  // namespace

std::optional<Binding> read_binding(const Term& name) {
  for (const auto read : {element, value_field, assignment, spaced, typed, argument}) {
    if (const MaybeBinding binding = read(name)) return binding;
  }
  return {};
}

}  // namespace rollcall::redaction
