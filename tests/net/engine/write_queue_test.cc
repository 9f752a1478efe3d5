#include <future>

#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

// The terminal of the session "slow" is not found until the test lets it be.
class ASlowTerminal : public testing::Test, protected TestService {
 protected:
  ASlowTerminal() {
    find_terminals = [released = release.get_future().share()](const TerminalSearch& search,
                                                               const Redactor&) {
      if (search.session_id == "slow") released.wait();
      return std::vector{TerminalCandidate{.terminal = Terminal{"/dev/pts/7"}}};
    };
    restart();
  }

  Pending report(const char* session, const char* kind) {
    return begin("report", {{"source", "hook"},
                            {"kind", kind},
                            {"event_type", "turn_ended"},
                            {"harness", {{"name", "claude"}, {"session_id", session}}},
                            {"process", {{"pid", 1}, {"shared", true}}}});
  }

  std::promise<void> release;
};

TEST_F(ASlowTerminal, HoldsUpOnlyItsOwnConversationWhichKeepsItsOrder) {
  const Pending start = report("slow", "start");
  const Pending next = report("slow", "event");
  must(await(report("quick", "start")));
  enroll();
  EXPECT_FALSE(*start);
  EXPECT_FALSE(*next);

  release.set_value();
  const Json started = must(await(start));
  EXPECT_EQ(text_at(at(started, "terminal"), "tty"), "/dev/pts/7");
  EXPECT_GT(at(must(await(next)), "seq"), at(started, "seq"));
}

TEST_F(ASlowTerminal, IsGivenUpAndItsConversationIsRecordedWithoutIt) {
  const Pending start = report("slow", "start");
  clock.advance(std::chrono::seconds(3));
  service().tick();
  const Json started = must(await(start));
  EXPECT_TRUE(has(started, "instance_id"));
  EXPECT_FALSE(has(started, "terminal"));
}

}  // namespace
}  // namespace rollcall
