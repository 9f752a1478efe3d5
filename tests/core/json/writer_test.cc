#include "core/json/writer.h"

#include <random>

#include <gtest/gtest.h>

#include "core/json/skim.h"

namespace rollcall {
namespace {

Json random_tree(std::mt19937& random, int depth) {
  const auto text = [&] {
    constexpr std::array kPieces = {"a",    "B", "\"", "\\",   "\n", "\x01", "\x1f",
                                    "\x7f", "é", "語", "\xff", "[",  "/"};
    std::string made;
    while (random() % 5 != 0) made += kPieces[random() % kPieces.size()];
    return made;
  };
  const auto sort = random() % (depth == 0 ? 2 : 4);
  if (sort == 0) return text();
  if (sort == 1)
    return std::array<Json, 7>{nullptr, true, false, -7, UINT64_MAX, 0.1, 1e30}[random() % 7];
  Json tree = sort == 2 ? Json::array() : Json::object();
  while (random() % 4 != 0)
    (sort == 2 ? tree.emplace_back() : tree[text()]) = random_tree(random, depth - 1);
  return tree;
}

// A stored request's hash is of these bytes.
TEST(JsonWriter, GivesTheLibrarysBytes) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const Json tree = random_tree(random, 3);
    ASSERT_EQ(dump(tree), tree.dump(-1, ' ', false, Json::error_handler_t::replace));
    std::string sorted;
    append_tree(sorted, tree, KeyOrder::kSorted);
    ASSERT_EQ(sorted, nlohmann::json(tree).dump(-1, ' ', false, Json::error_handler_t::replace));
  }
}

TEST(JsonSkimmer, PassesOverTheRestOfALongListAndGoesOn) {
  JsonSkimmer skimmer;
  skimmer.feed(R"({"response": {"rows": [0)");
  for (int i = 0; i < 5000; ++i) skimmer.feed(R"(, {"a": ["]", 1]})");
  skimmer.feed(R"(], "code": 7}, "session_id": "o ne"})");
  const Json payload = skimmer.result();
  EXPECT_EQ(payload["response"]["rows"].size(), 256U);
  EXPECT_EQ(payload["response"]["code"], 7);
  EXPECT_EQ(text_at(payload, "session_id"), "o ne");
}

}  // namespace
}  // namespace rollcall
