#include "core/audit/merkle.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <ranges>

namespace rollcall::merkle {
namespace {

using namespace std::string_view_literals;

Hash fold_peaks(std::span<const Hash> peaks) {
  if (peaks.empty()) return sha256({});
  Hash root = peaks.back();
  for (size_t i = peaks.size() - 1; i-- > 0;) root = node_hash(peaks[i], root);
  return root;
}

// Leaves [begin, end) that form a subtree, complete or on the right edge.
struct Span {
  uint64_t begin;
  uint64_t end;
};

// Walks from the root towards the leaf before `boundary` until `arrived`, and gives the siblings
// passed, lowest first. Both kinds of proof are such a path; `here` is left at its foot.
template <class Arrived>
std::vector<Span> siblings_towards(uint64_t boundary, Span& here, Arrived arrived) {
  std::vector<Span> siblings;
  while (!arrived(here)) {
    const uint64_t middle = here.begin + std::bit_floor(here.end - here.begin - 1);
    const Span left{here.begin, middle};
    const Span right{middle, here.end};
    siblings.push_back(boundary <= middle ? right : left);
    here = boundary <= middle ? left : right;
  }
  std::ranges::reverse(siblings);
  return siblings;
}

std::vector<Span> inclusion_path(uint64_t leaf, uint64_t size) {
  Span here{0, size};
  return siblings_towards(leaf + 1, here, [](Span span) { return span.end - span.begin == 1; });
}

// Starts with the last subtree of the old tree, unless that is the whole old tree.
std::vector<Span> consistency_path(uint64_t old_size, uint64_t size) {
  if (old_size == 0) return {};
  Span here{0, size};
  auto path = siblings_towards(old_size, here, [&](Span span) { return span.end == old_size; });
  if (here.begin != 0) path.insert(path.begin(), here);
  return path;
}

Result<Proof> hashes_along(const std::vector<Span>& path, const NodeReader& read) {
  Proof proof;
  for (const Span span : path) {
    proof.push_back(fold_peaks(TRY(cover_hashes(span.begin, span.end, read))));
  }
  return proof;
}

}  // namespace

Hash leaf_hash(std::string_view data) { return sha256({"\0"sv, data}); }
Hash node_hash(const Hash& left, const Hash& right) {
  return sha256({"\1"sv, view(left), view(right)});
}

std::vector<Node> cover(uint64_t begin, uint64_t end) {
  std::vector<Node> nodes;
  while (begin < end) {
    const int fits = 63 - std::countl_zero(end - begin);
    nodes.push_back({std::min(fits, std::countr_zero(begin)), begin});
    begin = nodes.back().end();
  }
  return nodes;
}

Result<Proof> cover_hashes(uint64_t begin, uint64_t end, const NodeReader& read) {
  Proof hashes;
  for (const Node node : cover(begin, end)) hashes.push_back(TRY(read(node)));
  return hashes;
}

void Frontier::add(const Hash& hash, int level, const OnNode& on_node) {
  assert(std::countr_zero(size_) >= level);
  Node node{level, size_};
  size_ = node.end();
  Hash merged = hash;
  while ((node.first >> node.level) & 1) {  // A right child: its sibling is the last peak.
    merged = node_hash(peaks_.back(), merged);
    peaks_.pop_back();
    node = {node.level + 1, node.first - (uint64_t{1} << node.level)};
    if (on_node) on_node(node, merged);
  }
  peaks_.push_back(merged);
}

bool Frontier::add_cover(uint64_t end, std::span<const Hash> hashes) {
  const std::vector<Node> nodes = cover(size_, end);
  if (nodes.size() != hashes.size()) return false;
  for (size_t i = 0; i < nodes.size(); ++i) add(hashes[i], nodes[i].level);
  return true;
}

Hash Frontier::root() const { return fold_peaks(peaks_); }

Result<Hash> root_of(uint64_t size, const NodeReader& read) {
  return fold_peaks(TRY(cover_hashes(0, size, read)));
}

Result<Proof> prove_inclusion(uint64_t leaf, uint64_t size, const NodeReader& read) {
  assert(leaf < size);
  return hashes_along(inclusion_path(leaf, size), read);
}

bool check_inclusion(std::span<const Hash> proof, uint64_t leaf, const Hash& hash, uint64_t size,
                     const Hash& root) {
  if (leaf >= size) return false;
  const std::vector<Span> path = inclusion_path(leaf, size);
  if (path.size() != proof.size()) return false;
  Hash reached = hash;
  for (size_t i = 0; i < path.size(); ++i) {
    reached = path[i].begin > leaf ? node_hash(reached, proof[i]) : node_hash(proof[i], reached);
  }
  return reached == root;
}

Result<Proof> prove_consistency(uint64_t old_size, uint64_t size, const NodeReader& read) {
  assert(old_size <= size);
  return hashes_along(consistency_path(old_size, size), read);
}

bool check_consistency(std::span<const Hash> proof, uint64_t old_size, const Hash& old_root,
                       uint64_t size, const Hash& root) {
  if (old_size > size) return false;
  if (old_size == 0) return proof.empty() && old_root == fold_peaks({});
  const std::vector<Span> path = consistency_path(old_size, size);
  if (path.size() != proof.size()) return false;
  Hash reached_old = old_root;
  Hash reached_new = old_root;
  for (size_t i = 0; i < path.size(); ++i) {
    if (path[i].end == old_size) {
      reached_old = reached_new = proof[i];
    } else if (path[i].end < old_size) {
      reached_old = node_hash(proof[i], reached_old);
      reached_new = node_hash(proof[i], reached_new);
    } else {
      reached_new = node_hash(reached_new, proof[i]);
    }
  }
  return reached_old == old_root && reached_new == root;
}

std::vector<std::string> to_texts(std::span<const Hash> hashes) {
  std::vector<std::string> texts;
  texts.reserve(hashes.size());
  for (const Hash& hash : hashes) texts.push_back(to_base64(view(hash)));
  return texts;
}

Result<Proof> from_texts(const std::vector<std::string>& texts) {
  Proof hashes;
  for (const std::string& text : texts) {
    const auto hash = to_hash(from_base64(text).value_or(""));
    if (!hash) return invalid("A hash is not 32 bytes in base64");
    hashes.push_back(*hash);
  }
  return hashes;
}

}  // namespace rollcall::merkle
