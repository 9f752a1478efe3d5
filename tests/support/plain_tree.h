#pragma once

#include <bit>

#include "core/audit/merkle.h"

namespace rollcall {

// A Merkle root by RFC 6962's own recursive definition, to check the real tree against.
inline Hash plain_root(std::span<const std::string> leaves) {
  if (leaves.empty()) return sha256({});
  if (leaves.size() == 1) return sha256({std::string(1, '\0'), leaves[0]});
  const size_t left = std::bit_floor(leaves.size() - 1);
  return sha256(
      {"\1", view(plain_root(leaves.first(left))), view(plain_root(leaves.subspan(left)))});
}

}  // namespace rollcall
