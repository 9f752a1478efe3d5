#include "core/redaction/finders.h"
#include "core/redaction/values.h"

namespace rollcall::redaction {

bool find_cookie_header(const Term& name, Text rest, Findings& found) {
  if (!ends_with_listed(name.word, "cookie")) return false;
  Text line = skip(rest.substr(0, 32 * kGlanceBytes), kQuote);
  // The next header is found by itself.
  line = up_to(line.substr(0, line.find(name.word, kGlanceBytes / 8)), "\r\n\"'");
  if (char_at(line, leading(line, kTerm).size()) != '=') return false;
  find_in_cookies(line, found);
  return true;
}

void find_in_cookies(Text cookies, Findings& found) {
  while (!cookies.empty()) {
    Text value = skip(take_piece(cookies, ';'), kBlank);
    const Text name = take_piece(value, '=');
    value = up_to(value, " \\");
    if (is_stand_in(value) || is_listed(name, "expires max-age domain path")) continue;
    const bool is_login = secrecy_of(name) != Secrecy::kNone || contains(name, "sess") ||
                          ends_with_listed(name, "id");
    if (is_login || is_random(value) || is_password_like(value)) found.add(value);
  }
}

}  // namespace rollcall::redaction
