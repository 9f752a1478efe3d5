#include "core/audit/signed_head.h"

#include <algorithm>
#include <memory>
#include <stdexcept>

#include <openssl/evp.h>

#include "core/base/id.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr std::string_view kEd25519 = "\x01";
constexpr std::string_view kSignatureMark = "— ";
constexpr std::string_view kPrivateMark = "PRIVATE+KEY+";
constexpr size_t kKeyBytes = 32;
constexpr size_t kIdBytes = 4;
constexpr size_t kSignatureBytes = 64;
constexpr size_t kLongestNote = 65536;

using KeyHandle = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using DigestContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* writable_bytes(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

void require(int openssl_result) {
  if (openssl_result != 1) throw std::runtime_error("OpenSSL cannot do Ed25519");
}

KeyHandle private_key(std::string_view seed) {
  return {
      EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, unsigned_bytes(seed), seed.size()),
      &EVP_PKEY_free};
}

std::string public_key_of(std::string_view seed) {
  std::string key(kKeyBytes, '\0');
  size_t length = key.size();
  require(EVP_PKEY_get_raw_public_key(private_key(seed).get(), writable_bytes(key), &length));
  return key;
}

bool is_signature(std::string_view signature, std::string_view text, std::string_view public_key) {
  const KeyHandle key(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr,
                                                  unsigned_bytes(public_key), public_key.size()),
                      &EVP_PKEY_free);
  const DigestContext operation(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  require(EVP_DigestVerifyInit(operation.get(), nullptr, nullptr, nullptr, key.get()));
  return EVP_DigestVerify(operation.get(), unsigned_bytes(signature), signature.size(),
                          unsigned_bytes(text), text.size()) == 1;
}

struct KeyParts {
  std::string origin;
  std::string id;
  std::string key;
};

// Base64 may hold a plus too, so only the first two separate.
std::optional<KeyParts> split_key(std::string_view text) {
  const size_t first = text.find('+');
  const size_t second = text.find('+', first + 1);
  if (first == 0 || first == std::string_view::npos || second == std::string_view::npos)
    return std::nullopt;
  const std::string key = from_base64(text.substr(second + 1)).value_or("");
  if (key.size() != 1 + kKeyBytes || !key.starts_with(kEd25519)) return std::nullopt;
  return KeyParts{std::string(text.substr(0, first)),
                  ascii_lower(text.substr(first + 1, second - first - 1)), key.substr(1)};
}

}  // namespace

Result<Head> Head::claimed_in(std::string_view note) {
  const std::string_view origin = take_line(note);
  const std::string_view digits = take_line(note);
  const std::optional<uint64_t> size = parse_count(digits);
  const std::optional<Hash> root = to_hash(from_base64(take_line(note)).value_or(""));
  if (origin.empty() || !size || *size > INT64_MAX || std::to_string(*size) != digits || !root) {
    return invalid(
        "Not a signed head: it should start with an origin, a size and a root, a line each");
  }
  return Head{std::string(origin), *size, *root};
}

VerifierKey::VerifierKey(std::string origin, std::string public_key)
    : origin_(std::move(origin)),
      public_key_(std::move(public_key)),
      id_(sha256({origin_, "\n", kEd25519, public_key_}).data(), kIdBytes) {}

Result<VerifierKey> VerifierKey::parse(std::string_view text) {
  const std::optional<KeyParts> parts = split_key(trim(skip_bom(text)));
  if (!parts) return invalid("Not a verifier key: give the one line that `rollcall key` prints");
  VerifierKey key(parts->origin, parts->key);
  if (to_hex(key.id_) != parts->id)
    return invalid("The verifier key is damaged: its id does not match the rest");
  return key;
}

std::string VerifierKey::text() const {
  return fmt::format("{}+{}+{}", origin_, to_hex(id_),
                     to_base64(std::string(kEd25519) + public_key_));
}

Result<Head> VerifierKey::open(std::string_view note) const {
  Head head = TRY(Head::claimed_in(note));
  const size_t blank = note.rfind("\n\n");
  if (note.size() > kLongestNote || blank == std::string_view::npos || !note.ends_with('\n'))
    return invalid("The head has no signature");
  if (head.origin != origin_) {
    return invalid("The head is of the log '{}', but the key is that of '{}'",
                   shorten(head.origin, 200), origin_);
  }
  const std::string lead = fmt::format("{}{} ", kSignatureMark, origin_);
  bool is_signed = false;
  for (std::string_view lines = note.substr(blank + 2); !lines.empty();) {
    const std::string_view line = take_line(lines);
    if (!line.starts_with(kSignatureMark))
      return invalid("The head has a malformed signature line");
    const std::string bytes =
        line.starts_with(lead) ? from_base64(line.substr(lead.size())).value_or("") : "";
    if (!bytes.starts_with(id_)) continue;
    is_signed = is_signature(std::string_view(bytes).substr(kIdBytes), note.substr(0, blank + 1),
                             public_key_);
    if (!is_signed)
      return invalid("The head's signature is wrong: the head was changed after signing");
  }
  if (!is_signed) return invalid("The head is not signed by this key");
  return head;
}

SigningKey::SigningKey(std::string origin, std::string seed)
    : seed_(std::move(seed)), verifier_(std::move(origin), public_key_of(seed_)) {}

SigningKey SigningKey::generate(std::string_view host) {
  return {fmt::format("rollcall/{}/{}", slug_of(host), to_hex(random_bytes(8))),
          random_bytes(kKeyBytes)};
}

Result<SigningKey> SigningKey::parse(std::string_view text) {
  const auto parts =
      text.starts_with(kPrivateMark) ? split_key(text.substr(kPrivateMark.size())) : std::nullopt;
  if (!parts) return invalid("Not a signing key");
  SigningKey key(parts->origin, parts->key);
  if (to_hex(key.verifier_.id_) != parts->id) return invalid("The signing key is damaged");
  return key;
}

std::string SigningKey::text() const {
  return fmt::format("{}{}+{}+{}", kPrivateMark, verifier_.origin_, to_hex(verifier_.id_),
                     to_base64(std::string(kEd25519) + seed_));
}

std::string SigningKey::sign(uint64_t size, const Hash& root) const {
  const std::string text =
      fmt::format("{}\n{}\n{}\n", verifier_.origin_, size, to_base64(view(root)));
  const DigestContext operation(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  std::string signature(kSignatureBytes, '\0');
  size_t length = signature.size();
  require(EVP_DigestSignInit(operation.get(), nullptr, nullptr, nullptr, private_key(seed_).get()));
  require(EVP_DigestSign(operation.get(), writable_bytes(signature), &length, unsigned_bytes(text),
                         text.size()));
  return fmt::format("{}\n{}{} {}\n", text, kSignatureMark, verifier_.origin_,
                     to_base64(verifier_.id_ + signature));
}

std::string tidy_note(std::string_view saved) {
  std::string text;
  std::string signatures;
  for (const std::string& line : split(skip_bom(saved), '\n')) {
    (line.starts_with(kSignatureMark) ? signatures : text) += line + '\n';
  }
  return text + '\n' + signatures;
}

}  // namespace rollcall
