// Secrets that a function takes by position: login("user", "X"), auth=("user", "X").
#include "core/redaction/finders.h"
#include "core/redaction/literal.h"
#include "core/redaction/values.h"

namespace rollcall::redaction {
namespace {

constexpr Text kLoginCalls =
    "auth login signin authenticate credential credentials connect getconnection andpassword "
    "bind_s "
    "client pdo twilio fernet wallet from_key wifi.begin";
// Their second argument is the key, whatever it looks like.
constexpr Text kSigningCalls = "jwt.sign jwt.verify jwt.encode jwt.decode createhmac";

// From the comma or bracket that ends the argument.
Text past_argument(Text text) {
  int depth = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (depth == 0 && is_in(text.front(), ",)")) break;
    if (is_in(text.front(), "([{")) ++depth;
    if (is_in(text.front(), ")]}")) --depth;
  }
  return text;
}

}  // namespace

void find_in_login_call(const Term& term, Findings& found) {
  Text rest = term.after.substr(0, kGlanceBytes);
  if (!take(rest, "(") && !take(rest, "=(") && !take(rest, " = (")) return;
  const bool signs = ends_with_listed(term.word, kSigningCalls);
  if (!signs && !ends_with_listed(term.word, kLoginCalls)) return;
  for (size_t position = 0;; ++position) {
    const Literal argument = read_literal(skip(rest, kSpace));
    const Text value = argument.value;
    const bool is_secret = signs ? position == 1 && !is_stand_in(value)
                                 : is_random(value) || (position > 0 && is_password_like(value));
    if (argument.is_quoted() && is_secret) found.add(value);
    rest = past_argument(argument.is_quoted() ? argument.after : rest);
    if (!take(rest, ",")) return;
  }
}

}  // namespace rollcall::redaction
