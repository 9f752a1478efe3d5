#include <random>

#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

class Paging : public testing::Test, protected TestService {
 protected:
  static std::vector<std::string> ids_in(const Json& page) {
    std::vector<std::string> ids;
    for (const Json& instance : list_at(page, "instances"))
      ids.push_back(text_at(instance, "instance_id"));
    return ids;
  }
};

TEST_F(Paging, KeepsTheFirstOrderThroughHeartbeatsAndRestarts) {
  std::mt19937 dice(1);
  for (const char* project : {"odin", "a b.c:d/e", "日本\n語"}) {
    for (int i = 0; i < 10; ++i) {
      clock.advance(Duration(dice() % 2));
      enroll(project);
    }
  }
  const std::vector<std::string> whole = ids_in(must(call("list_instances")));
  std::vector<std::string> paged;
  Json query = {{"limit", 4}};
  do {
    const Json page = must(call("list_instances", query));
    std::ranges::copy(ids_in(page), std::back_inserter(paged));
    query["cursor"] = at(page, "next_cursor");
    for (int i = 0; i < 10; ++i) {
      must(call("heartbeat", {{"instance_id", whole[dice() % whole.size()]}}));
      clock.advance(Duration(dice() % 2));
    }
    if (dice() % 3 == 0) restart();
  } while (has(query, "cursor") && paged.size() <= whole.size());
  EXPECT_EQ(paged, whole);
}

TEST_F(Paging, TakesACursorThatIsOnlyAPosition) {
  const std::string older = enroll();
  clock.advance(Duration(1));
  const ListCursor cursor{"odin", clock.wall(), enroll()};
  EXPECT_EQ(ids_in(must(call("list_instances", {{"cursor", cursor.text()}}))), std::vector{older});
}

TEST_F(Paging, RefusesWhatIsNoCursor) {
  for (const char* text : {"2", "not a cursor"})
    EXPECT_EQ(code_of(call("list_instances", {{"cursor", text}})), "invalid_argument") << text;
}

}  // namespace
}  // namespace rollcall
