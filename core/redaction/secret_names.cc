#include "core/redaction/secret_names.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace rollcall {
namespace {

// In lower case, split at punctuation, digits and camel humps.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  unsigned char before = ' ';
  for (const unsigned char c : name) {
    if (std::isalpha(c)) {
      if (!std::isalpha(before) || (std::islower(before) && std::isupper(c))) words.emplace_back();
      words.back() += static_cast<char>(std::tolower(c));
    }
    before = c;
  }
  return words;
}

bool is_among(const std::string& word, std::string_view spaced_words) {
  return !word.empty() && spaced_words.find(" " + word + " ") != std::string_view::npos;
}

}  // namespace

Secrecy secrecy_of(std::string_view name) {
  constexpr size_t kLongestName = 100;
  std::vector<std::string> words =
      words_of(name.substr(name.size() - std::min(name.size(), kLongestName)));
  while (words.size() > 1 &&
         is_among(words.back(), " base b hex value plain raw prod production dev staging "))
    words.pop_back();
  if (words.empty()) return Secrecy::kNone;
  const std::string& last = words.back();
  const std::string before = words.size() > 1 ? words[words.size() - 2] : "";
  const bool shouted = std::ranges::none_of(name, [](unsigned char c) { return std::islower(c); });

  if (before == "no" || before == "ask") return Secrecy::kNone;  // Switches: --no-password.
  for (const std::string_view ending :
       {"password", "passwords", "passwd", "passphrase", "apikey", "secretkey", "accesskey",
        "privatekey", "sshpass", "storepass", "keypass", "requirepass"}) {
    if (last.ends_with(ending)) return Secrecy::kSure;
  }
  if (is_among(before,
               " public pub primary foreign cache sort partition page next continuation "
               "progress cancel cancellation eos bos pad per max first ")) {
    return Secrecy::kNone;
  }
  if (is_among(last, " key keys pass pwd pw pat ")) {
    const bool qualified =
        is_among(before,
                 " api access secret private signing encryption auth license master client session "
                 "ssh deploy account app "
                 "service subscription db database smtp mysql redis admin root user github "
                 "openai anthropic stripe aws ");
    if (qualified || (shouted && !before.empty())) return Secrecy::kSure;
    return last == "pwd" || (last == "pass" && before.empty()) ? Secrecy::kLikely : Secrecy::kNone;
  }
  if (last.ends_with("token") || last.ends_with("secret") ||
      is_among(last, " secrets credential credentials auth authorization cookie ")) {
    // Packages, images and scripts are called next-auth or test-auth.
    return shouted || (!before.empty() && last != "auth") ? Secrecy::kSure : Secrecy::kLikely;
  }
  return Secrecy::kNone;
}

}  // namespace rollcall
