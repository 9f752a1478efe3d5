#include "core/redaction/values.h"

#include "core/redaction/finders.h"
#include "core/redaction/redactor.h"

namespace rollcall::redaction {
namespace {

constexpr Text kSettings =
    "true false null none nil undefined yes no on off read write inherit required optional enabled "
    "disabled auto default include omit same-origin empty unset latest n/a";
constexpr Text kReferences =
    "op:// vault: env: file: arn: ref+ secretref: secret: ssm: keyring: sm:// projects/ enc[ "
    "id= src= source= type= env= os.environ/ workspace: npm: sha256: http:// https:// "
    "@microsoft.keyvault";
constexpr Text kFileEndings =
    ".txt .json .pem .key .crt .p12 .pfx .jks .env .yml .yaml .toml .ini .conf .cfg .pub .gpg .enc "
    ".js .mjs .ts .tsx .py .go .rs .rb .java .cc .h .sh .md .sql .log .zip .gz .csv .xml .html";
constexpr Text kPlaceholderWords =
    "your yours here placeholder redacted changeme replace replaceme insert paste todo tbd fixme "
    "example dummy fake sample masked hidden removed omitted";
constexpr Text kCommonWords =
    "a an the is are was be been must should can cannot will not and or of to in for from with "
    "without by as at if when that this it its you your my our we has have does do please see use "
    "enter invalid incorrect wrong required missing expired reset forgot confirm too same instead "
    "flag flags option options argument parameter switch value prompt but so then on via only here "
    "now still";
// Words of the trade that have digits in them.
constexpr Text kNumberedWords =
    "base64 base32 b64 sha1 sha256 sha512 md5 oauth1 oauth2 auth0 s3 ec2 k8s utf8 v1 v2 v3 x509 "
    "aes128 aes256 hs256 rs256 es256 ed25519 argon2 argon2id pbkdf2 pkcs8 pkcs12 u8 u32 u64 i32 "
    "i64 int32 int64 uint8 2fa i18n e2e ipv4 ipv6 latin1 utf8mb4";

constexpr Chars kNameChar("A-Za-z0-9_./:@ -");

bool is_variable(Text value) {
  if (starts_with_listed(value, "${ $( $env: {{ #{ %( <% {% \\$ `$")) return true;
  if (value.size() == 2 && is_in(value[0], "$%")) return true;
  if (value.size() > 2 && value.front() == '%' && value.back() == '%') return true;
  if (!take(value, "$")) return contains(value, "${") || contains(value, "{{");
  const Text name = leading(value, kIdentifier);
  return !kDigit(first_of(name)) && (!has_any(name, kLower) || is_wordy(name)) &&
         is_in(char_at(value, name.size()), "\n-[./:\\\"' ");
}

bool is_mask(Text value) {
  static constexpr Chars kMaskChar("xX*._0 -");
  return is_all(value, kMaskChar) || is_all(value, kSpace) || ends_with_listed(value, "... ***") ||
         starts_with_listed(value, "… • *** ...") || contains(value, "****") ||
         (value.ends_with("…") && value.size() < 20) ||
         (ends_with_listed(value, "xxxx") && trailing(value, kMaskChar).size() * 2 >= value.size());
}

bool is_placeholder(Text value) {
  static constexpr Chars kShouted("A-Z_");
  const size_t bracket = Text("<{[(").find(first_of(value));
  if (bracket != Text::npos) {
    const Text inside = up_to(value.substr(1), ">}])");
    if (kAlnum(char_at(value, inside.size() + 2))) return false;
    return is_wordy(inside) || is_expression(inside) || inside.empty();
  }
  if (!is_wordy(value)) return false;
  if (is_all(value, kShouted) && (contains(value, "_") || secrecy_of(value) != Secrecy::kNone))
    return true;
  if (is_listed(value, "change-me change_me") || (is_generic_name(value) && value != "secret"))
    return true;
  for (Text word = take_word(value); !word.empty(); word = take_word(value)) {
    if (is_listed(word, kPlaceholderWords)) return true;
  }
  return false;
}

bool is_path(Text value) {
  static constexpr Chars kPathChar("A-Za-z0-9_./\\~:@-");
  if (!is_all(value, kPathChar)) return false;
  if (starts_with_listed(value, "~/ ./ ../ .\\ c:\\ @/ @. @-")) return true;
  if (ends_with_listed(value, kFileEndings)) return true;
  Text rest = drop(value, 1);
  const Text folder = take_piece(rest, '/');
  return value.starts_with('/') && folder.size() > 2 && is_all(folder.substr(1), kLower);
}

// Whether the letters could be said aloud, in words of a likely length.
bool is_pronounceable(Text letters) {
  static constexpr Chars kVowel("aeiouyAEIOUY");
  const size_t size = letters.size();
  size_t words = 0;
  size_t unspoken = 0;
  for (Text word = take_word(letters); !word.empty(); word = take_word(letters), ++words) {
    size_t consonants = 0;
    for (const char c : word) {
      consonants = kVowel(c) ? 0 : consonants + 1;
      if (consonants > 5) return false;
    }
    if (consonants == word.size()) ++unspoken;
    if (word.size() > 22 || unspoken > 2) return false;
  }
  return words <= 2 || size >= 3 * words;
}

bool is_wordy_part(Text part) {
  if (is_all(part, kLetter)) return is_pronounceable(part);
  while (!part.empty()) {
    const Text next = drop(part, 1);
    const size_t hump = std::ranges::find_if(next, kUpper) - next.begin() + 1;
    const Text word = has_any(part, kLower) ? part.substr(0, hump) : part;
    if (!is_listed(word, kNumberedWords) && (word.size() < 3 || !is_all(word, kLetter)))
      return false;
    part.remove_prefix(word.size());
  }
  return true;
}

// Not even words with a number among them, as "X509Certificate" is.
bool is_patternless(Text part) {
  if (is_all(part, kUpper) || is_wordy_part(part)) return false;
  const Text head = leading(part, kLetter);
  const Text number = leading(part.substr(head.size()), kDigit);
  const Text rest = part.substr(head.size() + number.size());
  return number.size() > (rest.empty() ? 8 : 3) || !is_all(rest, kLetter) ||
         !is_pronounceable(head) || !is_pronounceable(rest);
}

// A regular expression, a format or a colour.
bool is_notation(Text value) {
  if (value.size() == 7 && value.front() == '#') return is_all(value.substr(1), Chars("0-9a-fA-F"));
  return starts_with_listed(value, R"(/^ /[ .* .+ %s \1 \( (. ([)") ||
         any_listed(R"((?: [^ \d+ \w+ \s* \S+ [a-z [A-Z [0-9)",
                    [&](Text part) { return contains(value, part); });
}

// As in "32-byte", "AES-256-GCM", "PROJ-1234", "2031-01-05" and "v2.4.1".
bool is_technical(Text value) {
  static constexpr Chars kNumeric("0-9.:/+,TZv-");
  if (is_all(value, kNumeric)) return true;
  Text rest = skip(value, kDigit);
  if (rest.size() < value.size() && is_wordy(rest) && (is_in(rest[0], "-+") || rest.size() < 6))
    return true;
  rest = skip(value, kUpper);
  if (rest.size() < value.size() && take(rest, "-") && kDigit(first_of(rest)))
    return leading(rest, kDigit).size() < 6 && !has_any(rest, kLower) && rest.size() < 10;
  return ends_with_listed(up_to(value, ":/"), ".com .org .net .io .dev .test .local .internal");
}

}  // namespace

bool is_setting(Text value) {
  static constexpr Chars kOperator("^~<>= v");
  static constexpr Chars kVersion("0-9.x*");
  const Text number = skip(value, kOperator);
  const Text version = leading(number, kVersion);
  return is_listed(up_to(value, "|"), kSettings) ||
         (kDigit(first_of(version)) && contains(version, ".") && version.size() < 12 &&
          is_in(char_at(number, version.size()), "\n -,"));
}

bool is_stand_in(Text value) {
  if (value.starts_with(kRedacted)) return true;
  value = value.substr(0, kGlanceBytes);
  return is_mask(value) || is_variable(value) || is_setting(value) || is_placeholder(value) ||
         is_path(value) || is_notation(value) || starts_with_listed(value, kReferences) ||
         value.ends_with(":latest");
}

bool is_wordy(Text value) {
  constexpr size_t kLongestWordy = 120;
  if (value.size() > kLongestWordy || !has_any(value, kLetter) || !is_all(value, kNameChar))
    return false;
  while (!value.empty()) {
    const Text part = leading(value, kAlnum);
    if (!is_wordy_part(part)) return false;
    value = drop(value, part.size() + 1);
  }
  return true;
}

bool is_expression(Text value) {
  static constexpr Chars kSigil("&*!@:+(_");
  static constexpr Chars kChain("A-Za-z0-9_.:?!>-");
  value = skip(value, kSigil);
  const Text chain = leading(value, kChain);
  const Text root = leading(chain, kIdentifier);
  if (!kLetter(first_of(root))) return false;
  const Text member = trailing(skip_back(chain, Chars("!?")), kIdentifier);
  const char next = char_at(value, chain.size());
  if (is_in(next, "([<{")) {
    const Text inside = value.substr(chain.size() + 1);
    const bool is_closed = is_in(last_of(inside), ")]>}?!(\n") || is_in(first_of(inside), ")]") ||
                           has_any(inside, kQuote);
    const bool is_name =
        is_wordy(member) || (has_any(chain, Chars("._")) && !has_any(chain, kUpper));
    return is_name && (is_closed || is_wordy(up_to(inside, ",([=)]")));
  }
  if (!is_in(next, "\n,)") || !starts_with_listed(chain.substr(root.size()), ". ?. -> :: !."))
    return false;
  return (is_wordy(member) && is_wordy(root)) || secrecy_of(member) != Secrecy::kNone ||
         starts_with_listed(chain, "self. this.");
}

bool is_common_word(Text word) { return is_listed(word, kCommonWords); }

bool is_message(Text value) {
  if (!contains(value, " ")) return false;
  size_t signs = kUpper(value.front()) ? 1 : 0;
  while (!value.empty()) {
    const Text word = skip_back(take_piece(value, ' '), Chars(".,:!?"));
    const bool is_mixed = is_all(word, kAlnum) && has_any(word, kDigit) && has_any(word, kLetter);
    if (is_password_like(word) || (is_mixed && !is_wordy(word))) return false;
    signs += is_listed(word, "password token key not invalid too") ? 2
             : is_common_word(word)                                ? 1
                                                                   : 0;
  }
  return signs >= 2;
}

bool is_random(Text value) {
  static constexpr Chars kEncoded("A-Za-z0-9_.+/=%~:|-");
  value = value.substr(0, kGlanceBytes);
  if (value.size() < 16 || !is_all(value, kEncoded)) return false;
  size_t patternless = 0;
  for (Text rest = value; !rest.empty();) {
    const Text part = leading(rest, kAlnum);
    if (is_patternless(part)) patternless += part.size();
    rest = drop(rest, part.size() + 1);
  }
  return patternless >= 12 && !is_technical(value) && !is_stand_in(value);
}

bool is_key_like(Text value) {
  value = value.substr(0, kGlanceBytes);
  return value.size() >= 20 && has_any(value, kUpper) && has_any(value, kLower) &&
         has_any(value, kDigit) && is_random(value) && !is_expression(value) &&
         !starts_with_listed(value, "sha 0x aaaa pk_");
}

bool is_password_like(Text value) {
  static constexpr Chars kMark("0-9!@#$%^&*+?~");
  value = value.substr(0, kGlanceBytes);
  if (value.size() < 6 || !has_any(value, kLetter) || !has_any(value, kMark)) return false;
  if (value.starts_with('-') || has_any(value, kSpace) || contains(value, "://")) return false;
  const Text word = skip_back(skip(value, Chars("*@#&!")), Chars("!?*"));
  return (!is_wordy(word) || contains(word, "@")) && !is_stand_in(value) && !is_expression(value) &&
         !is_technical(value);
}

bool is_strong_password(Text value) {
  return has_any(value, kDigit) && has_any(value, kUpper) && has_any(value, Chars("!@#$%&*")) &&
         !has_any(value, Chars("=/")) && is_password_like(value);
}

}  // namespace rollcall::redaction
