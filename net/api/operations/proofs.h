#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

// Each of these takes a few of its members.
struct ProofRequest {
  uint64_t seq = 0;
  uint64_t old_size = 0;
  std::optional<uint64_t> size;
  std::string host;
};

inline Declared<ProofRequest> log_head() {
  return {
      {.name = "log_head",
       .method = "GET",
       .path = "/v1/log/head",
       .title = "The signed head",
       .description = "The log's origin, size and root, as a C2SP checkpoint signed with Ed25519.",
       .media_type = kTextType},
      {{&ProofRequest::host, field::host()}}};
}

inline Declared<ProofRequest> log_key() {
  return {{.name = "log_key",
           .method = "GET",
           .path = "/v1/log/key",
           .title = "The verifier key",
           .description = "The key that checks heads, in signed-note form.",
           .media_type = kTextType},
          {{&ProofRequest::host, field::host()}}};
}

inline Declared<ProofRequest> inclusion_proof() {
  return {{.name = "inclusion_proof",
           .method = "GET",
           .path = "/v1/log/proof/inclusion",
           .title = "Prove an event",
           .description = "An RFC 6962 proof that an event is in the tree of a given size."},
          {{&ProofRequest::seq, field::count("seq", "The event.", 1).needed()},
           {&ProofRequest::size, field::size()},
           {&ProofRequest::host, field::host()}}};
}

inline Declared<ProofRequest> consistency_proof() {
  return {{.name = "consistency_proof",
           .method = "GET",
           .path = "/v1/log/proof/consistency",
           .title = "Prove growth",
           .description = "An RFC 6962 proof that the tree of one size extends that of a smaller."},
          {{&ProofRequest::old_size, field::count("old_size", "The smaller size.").needed()},
           {&ProofRequest::size, field::size()},
           {&ProofRequest::host, field::host()}}};
}

}  // namespace rollcall::api
