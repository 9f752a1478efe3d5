// RFC 6962 Merkle trees. No I/O: stored hashes come through a NodeReader.
// Leaves are numbered from 0, so an event's leaf is its seq less one.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/crypto.h"
#include "core/base/error.h"

namespace rollcall::merkle {

Hash leaf_hash(std::string_view data);
Hash node_hash(const Hash& left, const Hash& right);

// A complete subtree: the 2^level leaves from `first` on, which is a multiple of that count.
struct Node {
  int level = 0;
  uint64_t first = 0;

  uint64_t end() const { return first + (uint64_t{1} << level); }
};

using NodeReader = std::function<Result<Hash>(Node)>;
using Proof = std::vector<Hash>;

// The fewest complete subtrees that cover the leaves [begin, end), from left to right.
std::vector<Node> cover(uint64_t begin, uint64_t end);
Result<Proof> cover_hashes(uint64_t begin, uint64_t end, const NodeReader& read);

// The right edge of a growing tree: enough to add to it and to give its root.
class Frontier {
 public:
  using OnNode = std::function<void(Node, const Hash&)>;

  // Adds a leaf, or a complete subtree where one may start. `on_node` is told of each larger
  // subtree that this completes.
  void add(const Hash& hash, int level = 0, const OnNode& on_node = {});
  // Adds the leaves up to `end` from their cover_hashes. False if that is not their number.
  bool add_cover(uint64_t end, std::span<const Hash> hashes);

  uint64_t size() const { return size_; }
  Hash root() const;

 private:
  uint64_t size_ = 0;
  std::vector<Hash> peaks_;
};

Result<Hash> root_of(uint64_t size, const NodeReader& read);

// Needs leaf < size.
Result<Proof> prove_inclusion(uint64_t leaf, uint64_t size, const NodeReader& read);
bool check_inclusion(std::span<const Hash> proof, uint64_t leaf, const Hash& hash, uint64_t size,
                     const Hash& root);

// Needs old_size <= size.
Result<Proof> prove_consistency(uint64_t old_size, uint64_t size, const NodeReader& read);
bool check_consistency(std::span<const Hash> proof, uint64_t old_size, const Hash& old_root,
                       uint64_t size, const Hash& root);

// A list of hashes in base64, and back.
std::vector<std::string> to_texts(std::span<const Hash> hashes);
Result<Proof> from_texts(const std::vector<std::string>& texts);

}  // namespace rollcall::merkle
