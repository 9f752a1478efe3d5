#include "net/transcripts/unrecorded.h"

#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;

class UnrecordedConversations : public testing::Test {
 protected:
  void SetUp() override {
    const SetupNote note{"claude", store.path(), {store.path()}, Timestamp(1s)};
    std::filesystem::create_directories(store.path() / "odin");
    std::filesystem::create_directories(rollcall.home().setups());
    must(write_file(rollcall.home().setups() / "claude.json", encode(note)));
  }

  void prompt_without_hooks(const std::string& session) {
    const Json row = {{"type", "user"},
                      {"sessionId", session},
                      {"timestamp", format_time(rollcall.clock.wall())},
                      {"message", {{"content", "Go"}}}};
    must(write_file(store.path() / "odin" / (session + ".jsonl"), dump(row) + '\n'));
  }

  size_t gaps_after(Duration time) {
    rollcall.pause(time);
    finder.tick();
    must(rollcall.call("check_harnesses"));  // It waits its turn, and writes nothing itself.
    return rollcall.events({{"event_type", "log_gap"}}).size();
  }

  const Scratch store;
  TestService rollcall;
  Service& service = rollcall.service();
  UnrecordedFinder finder{service.home, service.routes, service.writes, service.spool,
                          service.dependencies};
};

TEST_F(UnrecordedConversations, AreLoggedSoonAfterAStartAndThenHourly) {
  prompt_without_hooks("first");
  EXPECT_EQ(gaps_after(30s), 0);
  EXPECT_EQ(gaps_after(30s), 1);
  prompt_without_hooks("second");
  EXPECT_EQ(gaps_after(59min), 1);
  EXPECT_EQ(gaps_after(1min), 2);
  EXPECT_EQ(gaps_after(1h), 2);
}

TEST_F(UnrecordedConversations, DoNotCountWhileTheirHookMayStillCome) {
  const auto unrecorded_after = [&](Duration time) {
    rollcall.pause(time);
    return list_at(must(rollcall.call("check_harnesses")), "harnesses").at(0).at("unrecorded");
  };
  prompt_without_hooks("first");
  EXPECT_EQ(unrecorded_after(4s), 0);
  EXPECT_EQ(unrecorded_after(2s), 1);
}

}  // namespace
}  // namespace rollcall
