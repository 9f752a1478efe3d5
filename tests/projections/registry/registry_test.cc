#include <gtest/gtest.h>

#include "projections/registry/request_ids.h"
#include "tests/support/fold.h"

namespace rollcall {
namespace {

// So many draws from 16 million ids clash some 300 times.
TEST(Registry, GivesAHundredThousandDifferentIds) {
  Fold fold;
  int draws = 0;
  fold.world.entropy = [&] { return std::to_string(++draws); };
  const Json args = {{"project", "odin"}, {"instance_type", "PS"}};
  for (int i = 0; i < 100'000; ++i) fold.write("register_instance", args);
  EXPECT_EQ(fold.registry.size(), 100'000U);
  EXPECT_GT(draws, 100'000);
}

TEST(Registry, GivesAnIdEvenIfALogClaimsThemAll) {
  Fold fold;
  fold.world.was_used = [](const InstanceId&) { return true; };
  fold.write("register_instance", {{"project", "odin"}, {"instance_type", "PS"}});
  EXPECT_EQ(fold.registry.size(), 1U);
}

TEST(RequestIds, AreRememberedToTheNewestHundredThousand) {
  RequestIds ids;
  const auto use = [&](uint64_t n) { ids.apply({.seq = {n}, .request_id = std::to_string(n)}); };
  for (uint64_t n = 1; n <= 100'000; ++n) use(n);
  ids = RequestIds::load(ids.save());
  EXPECT_EQ(ids.find("1"), Seq{1});
  use(100'001);
  EXPECT_FALSE(ids.find("1"));
  EXPECT_EQ(ids.find("2"), Seq{2});
  EXPECT_EQ(ids.find("100001"), Seq{100'001});
}

}  // namespace
}  // namespace rollcall
