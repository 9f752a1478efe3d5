// The value of a secret's name, unless it is code or prose about a secret.
#include "core/redaction/literal.h"
#include "core/redaction/redactor.h"
#include "core/redaction/separators.h"
#include "core/redaction/values.h"

namespace rollcall::redaction {
namespace {

constexpr Text kSchemes = "bearer basic token digest apikey api-key key bot ssws negotiate ntlm";
constexpr Text kCodeWords =
    "string str int integer bool boolean number bytes text varchar any unknown object secretstr "
    "await new async function lambda fn input hashed encrypted plain raw value data result args "
    "self this";
constexpr Text kDeclarations = "const let var val final mut auto string readonly private return";

// Vague names whose values people make out of words.
constexpr Text kChosenSecrets = "secret mnemonic pass pwd pw";
constexpr Text kConversions = "[]byte ::from buffer.from secretstr secret::new some";

struct Candidate {
  const Term& name;
  Separator separator;
  Literal literal;
  bool has_scheme = false;
};

// Past "Bearer " and its like, which say how the secret is sent.
Text skip_scheme(Text text) {
  const Text scheme = leading(text.substr(0, 10), kTerm);
  const bool has_scheme = is_listed(scheme, kSchemes) && char_at(text, scheme.size()) == ' ';
  return has_scheme ? skip(text.substr(scheme.size()), kBlank) : text;
}

bool is_declared(const Term& name) {
  const Text before = skip_back(tail(name.before, 40), kBlank);
  return is_listed(trailing(before, kLetter), kDeclarations) ||
         starts_with_listed(name.word, "self. this.") || name.before.ends_with("->");
}

bool is_environment_variable(const Candidate& it) {
  return it.separator == Separator::kTight && !has_any(it.name.word, kLower);
}

// Whether a bare value that is made of words is a variable, a type or the start of a sentence.
bool is_mere_word(const Candidate& it) {
  const Text value = it.literal.value;
  if (is_environment_variable(it)) return false;
  if (is_common_word(value) || is_listed(value, kCodeWords)) return true;
  if (it.separator == Separator::kFlag || it.name.word.starts_with('-')) return false;
  // With no space after the colon it is a scope or a task: "password:reset".
  if (is_declared(it.name) ||
      (it.separator == Separator::kColon && it.name.after.data() + 1 == value.data()))
    return true;
  const Text next = skip(it.literal.after, kBlank);
  if (is_all(value, kIdentifier)) {
    const bool is_option = next.starts_with(',') && kLetter(char_at(next, 1));
    if (!is_option && is_in(first_of(next), it.separator == Separator::kTight ? ",)" : ",);}|=?{+"))
      return true;
    if (starts_with_listed(value, "my super top very")) return false;
    if (it.separator == Separator::kEquals &&
        (contains(value, "_") || has_any(value.substr(1), kUpper)))
      return true;
    Text rest = value;
    if (take_word(rest).size() < value.size() && secrecy_of(value) != Secrecy::kNone) return true;
  }
  return it.separator != Separator::kTight && kAlnum(first_of(next)) && !contains(value, "-");
}

// As in "secret: keyboardcatnap".
bool is_run_together(const Candidate& it) {
  return it.literal.value.size() >= 12 && is_all(it.literal.value, kLower) &&
         ends_with_listed(it.name.word, kChosenSecrets);
}

bool is_bare_secret(const Candidate& it) {
  const Text value = it.literal.value;
  if (!has_any(value, kAlnum) || is_in(value.front(), "=[{")) return false;
  if (is_all(value, Chars("0-9_,."))) return value.size() > (names_password(it.name.word) ? 3 : 7);
  if (is_expression(value))
    return is_environment_variable(it) && is_all(value, kTerm) &&
           secrecy_of(value) == Secrecy::kNone;
  const Text word = skip_back(skip(value, Chars("&*!:@({[]/\\^")), Chars("?!:>]"));
  if (it.name.secrecy == Secrecy::kLikely && !is_run_together(it))
    return is_password_like(value) || is_random(value) ||
           (value.size() >= 10 && is_all(value, kLetter) && !is_wordy(value));
  if (word.size() < value.size() && is_wordy(word) && !is_environment_variable(it)) return false;
  return !is_wordy(value) || !is_mere_word(it);
}

bool is_quoted_secret(const Candidate& it) {
  const Text value = it.literal.value;
  if (!has_any(value, kAlnum)) return false;
  const bool is_command = it.separator == Separator::kFlag || is_environment_variable(it);
  if (is_command && it.literal.quote == "`") return false;
  if (is_message(value) && (!is_command || it.name.secrecy != Secrecy::kSure)) return false;
  if (it.name.secrecy == Secrecy::kSure) return true;
  if (is_wordy(value)) return ends_with_listed(it.name.word, kChosenSecrets);
  return is_password_like(value) || is_random(value) || (value.size() > 7 && is_all(value, kAlnum));
}

// As in `token = token` and `INVALID_TOKEN = "invalid_token"`.
bool repeats_name(const Candidate& it) {
  const Text value = it.literal.value;
  if (value == trailing(it.name.word, kIdentifier)) return true;
  return contains(value, "_") &&
         std::ranges::equal(tail(it.name.word, value.size()), value, {}, lower, lower);
}

bool is_secret(const Candidate& it) {
  const Text value = it.literal.value;
  if (is_stand_in(value) || repeats_name(it) || is_listed(value, "string str")) return false;
  if (is_listed(it.name.word, "pin") && value.size() >= 4 && is_all(value, kDigit)) return true;
  if (it.separator == Separator::kArgument) {
    const bool may_be_short = it.name.secrecy == Secrecy::kSure;
    return it.literal.is_quoted() &&
           (is_random(value) || (may_be_short && is_password_like(value)));
  }
  if (it.has_scheme && value.size() >= 8 && is_all(value, kAlnum) && !is_wordy(value)) return true;
  if (it.name.secrecy == Secrecy::kPossible)
    return is_strong_password(value) || (is_random(value) && !is_expression(value));
  return it.literal.is_quoted() ? is_quoted_secret(it) : is_bare_secret(it);
}

// Plain words to the end of the line, which make no sentence.
Text passphrase_at(const Term& name, Text rest) {
  if (!names_password(name.word) && !ends_with_listed(name.word, "mnemonic")) return {};
  const Text words = skip_back(leading(rest.substr(0, kGlanceBytes), Chars("a-z ")), kBlank);
  const bool fills_line = is_in(first_of(skip(rest.substr(words.size()), kBlank)), "\r\n");
  return fills_line && std::ranges::count(words, ' ') >= 3 && !any_listed(words, is_common_word)
             ? words
             : Text();
}

Candidate candidate_of(const Term& name, const Binding& binding, Literal (*read)(Text)) {
  const Text rest = skip_scheme(binding.rest);
  Literal literal = read(rest);
  if (literal.is_quoted()) literal.value = skip_scheme(literal.value);
  return {name, binding.separator, literal,
          literal.value.data() > binding.rest.data() + literal.quote.size() + 1};
}

// The string in []byte("X"), or in any other call if that is plainly a key.
Text wrapped_secret(const Term& name, Text rest) {
  const Text callee = leading(rest.substr(0, 60), Chars("A-Za-z0-9_.:[] "));
  rest.remove_prefix(callee.size());
  if (!take(rest, "(")) return {};
  const Candidate inner{name, Separator::kEquals, glance_at_literal(rest)};
  if (!inner.literal.is_quoted()) return {};
  const bool is_one =
      ends_with_listed(callee, kConversions) ? is_secret(inner) : is_key_like(inner.literal.value);
  return is_one ? read_literal(rest).value : Text();
}

// A variable of any name that is set to a key: MAILER=X.
void find_unnamed_key(const Term& name, Findings& found) {
  if (!name.after.starts_with('=') || !is_all(name.word, Chars("A-Z0-9_"))) return;
  const Text value = glance_at_literal(name.after.substr(1)).value;
  if (value.size() >= 32 && !contains(value, ":") && is_key_like(value) &&
      !names_open_value(name.word))
    found.add(read_literal(name.after.substr(1)).value);
}

void find_in_list(const Term& name, Text items, Findings& found) {
  do {
    const Candidate item{name, Separator::kEquals, glance_at_literal(skip(items, kSpace))};
    if (!item.literal.is_quoted() || is_wordy(item.literal.value) || !is_secret(item)) return;
    const Literal whole = read_literal(skip(items, kSpace));
    found.add(whole.value);
    items = whole.after;
  } while (take(items, ","));
}

}  // namespace

void find_assigned(const Term& term, Findings& found) {
  if (term.secrecy == Secrecy::kNone) return find_unnamed_key(term, found);
  const std::optional<Binding> binding = read_binding(term);
  if (!binding || find_cookie_header(term, binding->rest, found)) return;
  const Text rest = skip_scheme(binding->rest);
  const Text before(term.before.data(), term.before.size() + term.onward().size() - rest.size());
  if (is_closing_quote(before, rest)) return;
  if (rest.starts_with('[')) find_in_list(term, rest.substr(1), found);
  if (const Text phrase = passphrase_at(term, rest); !phrase.empty()) {
    found.add(phrase);
  } else if (is_secret(candidate_of(term, *binding, glance_at_literal))) {
    found.add(candidate_of(term, *binding, read_literal).literal.value);
  } else {
    found.add(wrapped_secret(term, rest));
  }
}

}  // namespace rollcall::redaction
