// An index that has had words taken out of it, against one that never had them.
#include <random>

#include <gtest/gtest.h>

#include "tests/support/test_service.h"
#include "tests/support/traces.h"

namespace rollcall {
namespace {

class IndexErasure : public testing::TestWithParam<int>, protected TestService {
 protected:
  static constexpr size_t kNames = 6;

  size_t roll(size_t sides) { return dice() % sides; }
  static char letter(size_t number) { return static_cast<char>('a' + number); }
  static std::string name(size_t number) { return fmt::format("quix{}wold", letter(number)); }

  // Many terms with the name in them, spread over the table, so that pages are split and merged.
  std::string text() {
    const std::string chosen = roll(3) == 0 ? name(roll(kNames)) : "plain";
    std::string words = "common " + chosen;
    for (int i = 0; i < 4; ++i)
      words += fmt::format(" {}{}{}", letter(roll(26)), letter(roll(26)), chosen);
    return words;
  }

  void report(const std::string& session, const char* type, const Json& data) {
    begin("report", {{"source", "hook"},
                     {"kind", "event"},
                     {"harness", {{"name", "claude"}, {"session_id", session}, {"cwd", "/w"}}},
                     {"event_type", type},
                     {"event_data", data}});
  }

  void work(int turns) {
    for (int turn = 0; turn < turns; ++turn) {
      const std::string session = std::to_string(roll(40));
      const Json call = {{"tool", "Bash"},
                         {"command", text()},
                         {"files", {{{"path", name(roll(kNames)) + ".c"}, {"op", "edit"}}}}};
      report(session, "prompt_submitted", {{"prompt", text()}});
      report(session, "tool_started", call);
      report(session, "tool_finished", call);
      report(session, "turn_ended", {{"outcome", "completed"}, {"reply", text()}});
      if (turn % 60 == 0) search("common");  // So that the index takes them in several steps.
    }
    settle();
  }

  Json search(const std::string& words) {
    while (true) {
      const Result<Json> found = call("search_history", {{"q", words}, {"limit", 50}});
      if (found || !has(found.error().details, "indexed")) return must(found);
    }
  }

  Json answers() {
    Json all = {search("common"), search("plain")};
    for (size_t number = 0; number < kNames; ++number) {
      all.push_back(search(name(number)));
      all.push_back(must(call("blame", {{"path", "/w/" + name(number) + ".c"}})));
      all.push_back(events({{"contains", name(number)}, {"limit", 20}}));
    }
    all.push_back(events({{"contains", "erased]"}, {"limit", 20}}));
    all.push_back(must(call("get_recap")));
    return all;
  }

  std::mt19937 dice{static_cast<unsigned>(GetParam())};
};

TEST_P(IndexErasure, LeavesNoTraceAndTheAnswersOfANewIndex) {
  work(550);  // Enough for the sieve.
  for (size_t number = 0; number < 2; ++number) {
    ASSERT_FALSE(search(name(number))["results"].empty());
    ASSERT_FALSE(files_holding(home().index(), name(number)).empty());
    must(call("erase", {{"seq", 10 + roll(2000)}}));
    const Pending erasure = begin("erase", {{"contains", name(number)}});
    while (!erasure->has_value()) EXPECT_FALSE(search("common")["results"].empty());
    must(await(erasure));
    EXPECT_EQ(files_holding(home().root(), name(number)), std::vector<std::string>());
    EXPECT_TRUE(search(name(number))["results"].empty());
  }
  work(20);
  const Json kept = answers();
  must(service().ledger->index().discard());
  EXPECT_EQ(answers(), kept);
}

INSTANTIATE_TEST_SUITE_P(Seed, IndexErasure, testing::Range(1, 3));

}  // namespace
}  // namespace rollcall
