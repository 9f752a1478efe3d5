#pragma once

#include <string_view>

namespace rollcall {

enum class Secrecy {
  kNone,    // tokens_used, keyword, password_file
  kLikely,  // A plain word that prose uses too: token, auth, secret.
  kSure,    // PGPASSWORD, apiKey, X-Auth-Token
};

// What the name of a field, variable, flag or header says of its value. It goes by the name's last
// word, since that is the thing named.
Secrecy secrecy_of(std::string_view name);

}  // namespace rollcall
