// Secrets that are told in words: in prose, in SQL, and in files such as .netrc.
#include "core/redaction/finders.h"
#include "core/redaction/literal.h"
#include "core/redaction/values.h"

namespace rollcall::redaction {
namespace {

// What is told comes straight after its name, or after one of these.
constexpr Text kLinks = "is was are be to as now it's its use try = - -> => / | — – → :";
constexpr size_t kWordsToLink = 12;

// A word that may be the secret, and how the sentence got there.
struct Telling {
  Text name;
  Text link;
  Literal word;
  // No word between has made something else the subject, as in "the password button is".
  bool is_direct = true;
};

bool is_assignment(Text word) { return contains(skip_back(word, Chars("=")), "="); }

// Too long for a word, or too many words in one.
bool is_coined(Text value) {
  if (!is_wordy(value) || is_stand_in(value) || secrecy_of(value) != Secrecy::kNone) return false;
  if (is_all(value, kLower))
    return value.size() >= 14 && !ends_with_listed(value, "ed ing ly ive ble ent al ic ion");
  if (!is_all(value, Chars("a-z-")) || std::ranges::count(value, '-') < 2) return false;
  while (!value.empty()) {
    const Text word = take_piece(value, '-');
    if (word.size() < 4 || word.ends_with("ed")) return false;
  }
  return true;
}

bool is_told_password(const Telling& it) {
  const Text value = it.word.value;
  const bool is_verb =
      it.name == "pass" && it.link.empty() && !kUpper(first_of(value)) && is_all(value, kTerm);
  if (is_password_like(value)) return !is_verb && !has_any(value, Chars("=/"));
  const bool is_stated = is_listed(it.link, "is is: to");
  if (!it.is_direct || !(is_stated || it.word.is_quoted()) || is_stand_in(value) ||
      is_expression(value))
    return false;
  if (it.word.is_quoted() && it.word.quote != "`")
    return (is_stated || it.link.empty()) && it.name.size() > 4 && !is_message(value);
  return is_stated && (is_coined(value) || (value.size() >= 6 && is_all(value, kDigit)));
}

// "admin / X", "admin:X". A word on its own is more likely the user's name.
bool is_told_login(const Telling& it) {
  const Text value = it.word.value;
  const Text password = drop(value, up_to(value, ":/").size() + 1);
  if (it.link == "/") return is_password_like(value);
  return is_password_like(password) && !contains(password, "/") &&
         !is_all(password, Chars("a-z0-9_.-")) && !is_stand_in(value) && !is_expression(value);
}

bool is_told_secret(const Telling& it) {
  const Text value = it.word.value;
  if (is_listed(it.name, "login")) return is_told_login(it);
  if (is_listed(it.name, "pin"))
    return it.is_direct && it.link == "is" && value.size() >= 4 && is_all(value, kDigit);
  // Things are sent to hosts and pods, whose names may end in random letters.
  const bool is_address = it.link == "to" && contains(value, "-") && !has_any(value, kUpper) &&
                          is_wordy(up_to(value, "-"));
  if (is_random(value)) return !is_expression(value) && !is_address && !is_assignment(value);
  if (it.link == "is" && is_strong_password(value)) return true;
  if (names_password(it.name)) return is_told_password(it);
  if (is_listed(it.name, "creds credentials")) return is_told_login(it);
  // A key or token may be as short as a password, but not as short as the name of a thing.
  return value.size() >= 8 && has_any(value, kDigit) && secrecy_of(it.name) >= Secrecy::kLikely &&
         it.is_direct && (is_all(value, kAlnum) || it.link == "is") && is_password_like(value);
}

// So plainly a secret that the name need only be near.
bool is_unmistakable(Text name, Text word) {
  if (is_assignment(word) || contains(word, "/") || is_listed(name, "login")) return false;
  return is_key_like(word) ||
         (is_strong_password(word) &&
          (names_password(name) || is_listed(name, "secret creds credentials")));
}

bool is_link(Text name, Text word) {
  return is_listed(word, kLinks) || word.ends_with(':') ||
         (is_listed(name, "login creds credentials") && is_listed(word, "with using"));
}

Literal word_of_sentence(Text text) {
  if (text.starts_with("| ")) return {text.substr(0, 1), text.substr(1)};
  Literal word = read_literal(text);
  if (!word.is_quoted() && word.after.starts_with(':'))
    return {text.substr(0, word.value.size() + 1), word.after.substr(1)};
  return word;
}

// A long secret may be pasted below the sentence.
void find_on_next_line(Text name, Text rest, Findings& found) {
  rest = skip(rest, Chars(" \t\r\n`"));
  const Literal word = glance_at_literal(rest);
  if (is_in(first_of(word.after), "\r\n") && !is_listed(name, "login") && is_random(word.value) &&
      !is_assignment(word.value) && !is_expression(word.value))
    found.add(read_literal(rest).value);
}

void find_told_after(Text name, Text after, Findings& found) {
  Text rest = skip(after.substr(0, kGlanceBytes), Chars("*`"));
  Telling telling{name, take(rest, "'s ") ? "is" : take(rest, ", ") ? "," : ""};
  if (telling.link.empty() && !kSpace(first_of(rest)) &&
      !(rest.starts_with(':') && kSpace(char_at(rest, 1))))
    return;
  const auto unbounded = [&](Text from) { return after.substr(from.data() - after.data()); };
  bool is_qualified = false;
  for (size_t count = 0; count < kWordsToLink; ++count) {
    rest = skip(rest, telling.link.ends_with(':') ? Chars(" \t\r\n(*") : Chars(" \t(*"));
    if (is_in(first_of(rest), "\r\n")) return find_on_next_line(name, unbounded(rest), found);
    telling.word = word_of_sentence(rest);
    const Text word = telling.word.value;
    const bool is_linked = telling.link.empty() || is_link(name, telling.link);
    if (!word.ends_with(':') &&
        ((is_linked && is_told_secret(telling)) || is_unmistakable(name, word)))
      return found.add(read_literal(unbounded(rest)).value);
    if (word.empty() || is_attribute(word) || telling.word.after.starts_with('.')) return;
    is_qualified = is_qualified || (count == 0 && is_listed(word, "for of on"));
    telling.is_direct = is_qualified || (telling.is_direct && is_link(name, word));
    telling.link = word;
    rest = skip(telling.word.after, Chars(",)"));
  }
}

// "Use X as the password".
void find_told_before(Text name, Text before, Findings& found) {
  before = tail(before, kGlanceBytes);
  const auto take_last = [&] {
    before = skip_back(before, kBlank);
    const Text word = trailing(before, Chars("!-~"));
    before.remove_suffix(word.size());
    return word;
  };
  Text word = take_last();
  if (!is_listed(word, "the my our your")) word = take_last();
  if (!is_listed(word, "the my our your") || !is_listed(take_last(), "as is")) return;
  const Telling telling{name, "", read_literal(take_last()), false};
  if (is_told_secret(telling)) found.add(telling.word.value);
}

bool is_netrc_password(const Term& name) {
  if (name.word != "password") return false;
  Text before = skip_back(tail(name.before, kGlanceBytes), kSpace);
  before = skip_back(skip_back(before, Chars("!-~")), kSpace);
  return before.ends_with("login") && contains(before, "machine ");
}

// IDENTIFIED [WITH plugin] BY 'x'
void find_identified_by(const Term& term, Findings& found) {
  Text rest = skip(term.after, kSpace);
  if (take(rest, "with ")) rest = skip(skip(rest, kIdentifier), kSpace);
  if (!take(rest, "by ")) return;
  const Literal next = glance_at_literal(skip(rest, kBlank));
  const bool is_statement = term.word == "IDENTIFIED" || next.quote == "'";
  if (is_statement && !is_stand_in(next.value)) found.add(next.value);
}

void find_basic_login(const Term& term, Findings& found) {
  const Text value = leading(skip(term.after, kBlank), Chars("A-Za-z0-9+/="));
  if (value.size() % 4 == 0 && is_random(value)) found.add(value);
}

// Words that lead to a secret without naming one.
void find_after_cue(const Term& term, Findings& found) {
  if (term.word == "IDENTIFIED" || term.word == "identified") find_identified_by(term, found);
  if (term.word == "Basic") find_basic_login(term, found);
  if (term.word == "in" && ends_with_listed(skip_back(tail(term.before, 8), kBlank), "log sign"))
    find_told_after("login", term.after, found);
}

}  // namespace

void find_in_sentence(const Term& term, Findings& found) {
  if (term.secrecy == Secrecy::kNone) return find_after_cue(term, found);
  const Text name = skip_back(term.word, Chars("."));
  const Text previous = trailing(skip_back(tail(term.before, 40), kBlank), kLetter);
  if (name == "code" && is_listed(previous, "access recovery backup unlock"))
    return find_told_after("passcode", term.after, found);
  if (name == "PASS" || is_listed(name, "code signature sig keys") ||
      is_listed(previous, "public cache primary foreign idempotency gpg host publishable"))
    return;
  if (is_netrc_password(term)) {
    const Text value = glance_at_literal(skip(term.after, kSpace)).value;
    if (!is_stand_in(value)) found.add(value);
    return;
  }
  find_told_before(name, term.before, found);
  if (name.size() == term.word.size()) find_told_after(name, term.after, found);
}

}  // namespace rollcall::redaction
