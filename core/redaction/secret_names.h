#pragma once

#include <string_view>

namespace rollcall::redaction {

enum class Secrecy {
  kNone,      // tokens_used, keyword, password_file
  kPossible,  // Only a random value makes it one: key, sig, TOKEN_FOR_CI
  kLikely,    // A word that prose and code use for other things too: token, auth, secret
  kSure,      // PGPASSWORD, apiKey, X-Auth-Token
};

// What the name of a field, variable, flag or header says of its value. It goes by the name's last
// word, since that is the thing named.
Secrecy secrecy_of(std::string_view name);

// Whether a person would have chosen the value, which can then be short.
bool names_password(std::string_view name);

// Whether it says no more than what kind of secret is meant: "password", "x-api-key".
bool is_generic_name(std::string_view name);

// Whether it names something that is random and yet no secret: an id, a hash, a public key.
bool names_open_value(std::string_view name);

// Whether the word turns a secret's name into that of something about it: "file", "id".
bool is_attribute(std::string_view word);

}  // namespace rollcall::redaction
