// RFC 3161 time stamps. A token is the authority's whole reply, in DER, and is over the SHA-256 of
// a signed head's text.
#pragma once

#include <memory>

#include "core/base/error.h"
#include "core/base/time.h"

namespace rollcall {

// In DER. It has the hash and a nonce, and nothing else of ours.
Result<std::string> request_for_stamp(std::string_view head);
// Whether the token is granted, and answers that very request. Its signature is not looked at.
Status check_answer(std::string_view request, std::string_view token);

// The authorities that an auditor trusts.
class StampAuthorities {
 public:
  struct Stamped {
    Timestamp time;
    std::string authority;
  };

  static Result<StampAuthorities> from_pem(std::string_view certificates);
  // As `openssl ts -verify` does, so the certificates must be valid today.
  Result<Stamped> check(std::string_view head, std::string_view token) const;

 private:
  struct Store;
  std::shared_ptr<Store> store_;
};

}  // namespace rollcall
