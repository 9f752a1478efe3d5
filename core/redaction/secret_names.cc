#include "core/redaction/secret_names.h"

#include <cstdint>

#include "core/redaction/reading.h"

namespace rollcall::redaction {
namespace {

constexpr Text kSureEndings =
    "password passwords passwd passphrase passcode apikey secretkey accesskey privatekey authkey "
    "masterkey sshpass storepass keypass requirepass masterauth dbpass rootpw bindpw psk";
// These are secrets only after a qualifier.
constexpr Text kVagueWords = "key keys pass pwd pw pat pin salt";
constexpr Text kQualifiers =
    "api access secret private priv signing encryption auth license licence master client session "
    "ssh deploy account app application service subscription db database smtp mail mysql pg redis "
    "admin root user shared preshared hmac jwt aes crypto webhook write ingest functions role "
    "github openai anthropic stripe aws";
constexpr Text kLikelyWords =
    "secrets tokens credential credentials creds auth authorization cookie bearer jwt mnemonic";
constexpr Text kPossibleWords =
    "sig signature sessionid jsessionid phpsessid hmac pepper appid code otp login authenticate";
// Before "key" or "token", these say that it opens nothing.
constexpr Text kOpenKinds =
    "public pub publishable site primary foreign cache sort partition page next continuation "
    "progress cancel cancellation eos bos pad unk sep mask per max min num first last idempotency "
    "object row dedup lookup translation host existing pull recv design input output";
constexpr Text kSwitches = "no ask has is use show hide require skip forgot enable disable";
constexpr Text kVariants =
    "base b hex value val string str plain plaintext raw prod production dev staging live old new";
constexpr Text kAttributes =
    "id ids name names file files path dir url uri endpoint ref arn type length len size count "
    "hash sha digest checksum fingerprint commit version address prefix header field label "
    "algorithm format policy env var expiry ttl timeout branch regex pattern";

// Three letters of each word above. Most names have none of them, and need no closer look.
constexpr Text kClues =
    "pas sec tok key aut cre coo pat pin sal psk bea jwt mne sig ses hma pep ppi cod otp ogi";

constexpr uint32_t shift_in(uint32_t letters, char c) { return (letters << 5 | (c & 31)) & 0x7FFF; }

constexpr auto kClueBits = [] {
  std::array<uint32_t, 1024> bits{};
  for (Text list = kClues; !list.empty();) {
    uint32_t letters = 0;
    for (const char c : take_piece(list, ' ')) letters = shift_in(letters, c);
    bits[letters >> 5] |= 1U << (letters & 31);
  }
  return bits;
}();

bool has_clue(Text name) {
  constexpr uint32_t kPw = shift_in(shift_in(0, 'p'), 'w');
  uint32_t letters = 0;
  for (const char c : name) {
    letters = shift_in(letters, c);
    if ((kClueBits[letters >> 5] >> (letters & 31) & 1) != 0 || (letters & 1023) == kPw)
      return true;
  }
  return false;
}

Secrecy secrecy_of_ending(Text before, Text last, bool is_shouted) {
  if (ends_with_listed(last, kSureEndings))
    return is_listed(before, kSwitches) ? Secrecy::kNone : Secrecy::kSure;
  const bool is_vague = is_listed(last, kVagueWords);
  const bool is_token = ends_with_listed(last, "token secret");
  if (!is_vague && !is_token && !is_listed(last, kLikelyWords))
    return is_listed(last, kPossibleWords) ? Secrecy::kPossible : Secrecy::kNone;
  if (is_listed(before, kOpenKinds) || is_listed(before, kSwitches)) return Secrecy::kNone;
  if (is_listed(before, kQualifiers)) return Secrecy::kSure;
  if (!is_vague) return is_shouted && is_token ? Secrecy::kSure : Secrecy::kLikely;
  const bool is_password = is_listed(last, "pass pwd pw");
  if (is_shouted && !before.empty()) return is_password ? Secrecy::kSure : Secrecy::kLikely;
  return is_password ? Secrecy::kLikely : Secrecy::kPossible;
}

}  // namespace

Secrecy secrecy_of(Text name) {
  constexpr size_t kLongestName = 100;
  name = tail(name, kLongestName);
  if (!has_clue(name)) return Secrecy::kNone;
  const bool is_shouted = !has_any(name, kLower);
  Text before;
  Text last;
  bool mentions_secret = false;
  for (Text word = take_word(name); !word.empty(); word = take_word(name)) {
    if (!last.empty() && is_listed(word, kVariants)) continue;
    mentions_secret = mentions_secret || is_listed(last, "password secret token key");
    before = last;
    last = word;
  }
  // Vault's secret_id is itself the secret.
  if (is_attribute(last))
    return is_listed(before, "secret") && is_listed(last, "id") ? Secrecy::kPossible
                                                                : Secrecy::kNone;
  const Secrecy secrecy = secrecy_of_ending(before, last, is_shouted);
  return secrecy == Secrecy::kNone && mentions_secret ? Secrecy::kPossible : secrecy;
}

bool names_password(Text name) {
  return ends_with_listed(name, "password passwd passphrase passcode pass pwd pw psk");
}

bool is_generic_name(Text name) {
  if (secrecy_of(name) == Secrecy::kNone || has_any(name, kDigit)) return false;
  for (Text word = take_word(name); !word.empty(); word = take_word(name)) {
    if (!is_listed(word, kQualifiers) && !is_listed(word, kVagueWords) &&
        !is_listed(word, "x password passwd token apikey authorization refresh current new id"))
      return false;
  }
  return true;
}

bool names_open_value(Text name) {
  for (Text word = take_word(name); !word.empty(); word = take_word(name)) {
    if (is_attribute(word) || is_listed(word, kOpenKinds) ||
        is_listed(word, "cert ca pubkey etag cursor nonce sid data image"))
      return true;
  }
  return false;
}

bool is_attribute(Text word) { return is_listed(word, kAttributes); }

}  // namespace rollcall::redaction
