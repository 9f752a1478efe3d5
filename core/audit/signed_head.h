// Signed heads: C2SP checkpoints in C2SP signed notes, with Ed25519, as Go's sumdb/note reads them.
#pragma once

#include <string>
#include <string_view>

#include "core/base/crypto.h"
#include "core/base/error.h"

namespace rollcall {

struct Head {
  std::string origin;  // Names the log, and its key.
  uint64_t size = 0;
  Hash root{};

  // What a note claims, with no signature checked.
  static Result<Head> claimed_in(std::string_view note);
};

class VerifierKey {
 public:
  // "origin+id+base64".
  static Result<VerifierKey> parse(std::string_view text);
  VerifierKey(std::string origin, std::string public_key);

  const std::string& origin() const { return origin_; }
  std::string text() const;
  // The head, if this key signed it. Other keys' signatures are passed over.
  Result<Head> open(std::string_view note) const;

 private:
  friend class SigningKey;

  std::string origin_;
  std::string public_key_;
  std::string id_;
};

class SigningKey {
 public:
  // "PRIVATE+KEY+origin+id+base64".
  static Result<SigningKey> parse(std::string_view text);
  // `seed` is 32 bytes. `origin` has no spaces and no plus.
  SigningKey(std::string origin, std::string seed);
  // For a history that no key has signed before.
  static SigningKey generate(std::string_view host);

  const VerifierKey& verifier() const { return verifier_; }
  std::string text() const;
  std::string sign(uint64_t size, const Hash& root) const;

 private:
  std::string seed_;
  VerifierKey verifier_;
};

// A note as it was signed, from a file that an editor, a mail program or a shell has handled: with
// a byte-order mark, CRLF, stray spaces, or no final newline.
std::string tidy_note(std::string_view saved);

}  // namespace rollcall
