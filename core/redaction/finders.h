// The built-in rules. The text is read once, as terms: runs of letters, digits and "_.-". Each
// finder is shown each term, and looks around it for a secret.
//
// That takes linear time because a finder reads only a bounded way, or else is not shown the terms
// that it has read: those before the end of its last find, or of its program's last command.
#pragma once

#include <utility>
#include <vector>

#include "core/redaction/reading.h"
#include "core/redaction/secret_names.h"

namespace rollcall::redaction {

// How much of a value is read in order to judge it.
inline constexpr size_t kGlanceBytes = 256;

struct Term {
  Text before;
  Text word;
  Text after;
  Secrecy secrecy = Secrecy::kNone;

  Text onward() const { return {word.data(), word.size() + after.size()}; }
};

struct Findings {
  // Parts of the text, in no order. They may overlap.
  std::vector<Text> secrets;
  // For each program that was met, how much text was left after its last command.
  std::vector<std::pair<Text, size_t>> programs;

  void add(Text secret) {
    if (!secret.empty()) secrets.push_back(secret);
  }
};

std::vector<Text> find_secrets(Text text);

void find_token(const Term& term, Findings& found);
void find_private_key(const Term& term, Findings& found);
void find_in_url(const Term& term, Findings& found);
void find_in_command(const Term& term, Findings& found);
void find_assigned(const Term& term, Findings& found);
void find_in_login_call(const Term& term, Findings& found);
void find_in_sentence(const Term& term, Findings& found);

// Whether `rest` is the cookies of a header, in which case it searches them.
bool find_cookie_header(const Term& name, Text rest, Findings& found);
// In "a=1; b=2".
void find_in_cookies(Text cookies, Findings& found);

}  // namespace rollcall::redaction
