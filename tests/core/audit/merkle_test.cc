#include <gtest/gtest.h>

#include "tests/support/plain_tree.h"
#include "tests/support/results.h"

namespace rollcall {
namespace {

// The Certificate Transparency test leaves, and then some more.
class Merkle : public testing::Test {
 protected:
  Merkle() {
    while (leaves.size() < 33) leaves.push_back(std::to_string(leaves.size()));
  }

  Hash root(size_t size) const { return plain_root(std::span(leaves).first(size)); }

  std::vector<std::string> leaves = {"",         std::string(1, '\0'), "\x10", " !", "01", "@ABC",
                                     "PQRSTUVW", "`abcdefghijklmno"};
  merkle::NodeReader read = [this](merkle::Node node) -> Result<Hash> {
    return plain_root(std::span(leaves).subspan(node.first, node.end() - node.first));
  };
};

// The proof with each hash flipped, with each left out, and with one too many.
std::vector<merkle::Proof> spoiled(const merkle::Proof& proof) {
  std::vector<merkle::Proof> all;
  for (size_t i = 0; i < proof.size(); ++i) {
    all.emplace_back(proof)[i][i] ^= 1;
    merkle::Proof& shorter = all.emplace_back(proof);
    shorter.erase(shorter.begin() + static_cast<ptrdiff_t>(i));
  }
  all.emplace_back(proof).emplace_back();
  return all;
}

TEST_F(Merkle, GivesThePublishedRoots) {
  const char* roots[] = {
      "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
      "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
      "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
      "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
      "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
      "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
      "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
      "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
      "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328",
  };
  merkle::Frontier frontier;
  for (size_t size = 0; size < std::size(roots); ++size) {
    EXPECT_EQ(to_hex(view(frontier.root())), roots[size]);
    EXPECT_EQ(to_hex(view(must(merkle::root_of(size, read)))), roots[size]);
    frontier.add(merkle::leaf_hash(leaves[size]));
  }
}

TEST_F(Merkle, GivesThePublishedProofs) {
  const char* a = "ApjRIpBtz8EIkstTpzmS/FufST6kybrbJ7eRtBJ6f+c=";
  const char* b = "B1Bqhf2d0vEg62lPhgEeW7RmLlxBWmKRcDPUqWJEh+c=";
  const char* c = "+sVCA+fMaWzw38tCySodnbr3CtnmIfS9jZhmLwDjwSU=";
  const char* d = "g327FS6bB5AQcX6E6GXaTrwPoZioBtWdMb8VrM7yLQ4=";
  EXPECT_EQ(must(merkle::prove_inclusion(2, 7, read)), must(merkle::from_texts({b, c, d})));
  EXPECT_EQ(Json(merkle::to_texts(must(merkle::prove_consistency(3, 7, read)))),
            Json::array({a, b, c, d}));
  EXPECT_EQ(Json(merkle::to_texts(must(merkle::prove_consistency(4, 7, read)))), Json::array({d}));
}

TEST_F(Merkle, ProvesEveryLeafAndRefusesEverySpoiledProof) {
  for (size_t size = 1; size <= leaves.size(); ++size) {
    const Hash top = root(size);
    for (size_t leaf = 0; leaf < size; ++leaf) {
      SCOPED_TRACE(fmt::format("leaf {} of {}", leaf, size));
      const Hash hash = merkle::leaf_hash(leaves[leaf]);
      const merkle::Proof proof = must(merkle::prove_inclusion(leaf, size, read));
      ASSERT_TRUE(merkle::check_inclusion(proof, leaf, hash, size, top));
      ASSERT_FALSE(merkle::check_inclusion(proof, leaf + 1, hash, size, top));
      ASSERT_FALSE(merkle::check_inclusion(proof, leaf, Hash{}, size, top));
      for (const auto& bad : spoiled(proof)) {
        ASSERT_FALSE(merkle::check_inclusion(bad, leaf, hash, size, top));
      }
    }
  }
}

TEST_F(Merkle, ProvesEveryPrefixAndRefusesEverySpoiledProof) {
  for (size_t size = 1; size <= leaves.size(); ++size) {
    const Hash top = root(size);
    for (size_t old = 1; old <= size; ++old) {
      SCOPED_TRACE(fmt::format("from {} to {}", old, size));
      const Hash old_top = root(old);
      const merkle::Proof proof = must(merkle::prove_consistency(old, size, read));
      ASSERT_TRUE(merkle::check_consistency(proof, old, old_top, size, top));
      ASSERT_FALSE(merkle::check_consistency(proof, old, Hash{}, size, top));
      ASSERT_FALSE(merkle::check_consistency(proof, old, old_top, size, Hash{}));
      for (const auto& bad : spoiled(proof)) {
        ASSERT_FALSE(merkle::check_consistency(bad, old, old_top, size, top));
      }
    }
  }
}

TEST_F(Merkle, CoversOfTwoRangesMakeTheRoot) {
  for (size_t size = 0; size <= leaves.size(); ++size) {
    for (size_t cut = 0; cut <= size; ++cut) {
      merkle::Frontier frontier;
      ASSERT_TRUE(frontier.add_cover(cut, must(merkle::cover_hashes(0, cut, read))));
      ASSERT_TRUE(frontier.add_cover(size, must(merkle::cover_hashes(cut, size, read))));
      ASSERT_EQ(frontier.root(), root(size)) << cut << " of " << size;
    }
  }
}

}  // namespace
}  // namespace rollcall
