// keep_words_for, by clocks that are right and wrong.
#include <gtest/gtest.h>

#include "tests/support/importing.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;

class Ageing : public testing::Test, protected TestService {
 protected:
  static constexpr Duration kDay = 24h;

  Ageing() : TestService({.host_name = "here", .keep_words_for = 10 * kDay}) {}

  Pending begin_saying(const std::string& prompt) {
    return begin("report", {{"source", "hook"},
                            {"kind", "event"},
                            {"harness", {{"name", "claude"}, {"session_id", "one"}}},
                            {"event_type", "prompt_submitted"},
                            {"event_data", {{"prompt", prompt}}}});
  }
  // Gives its event.
  Json say(const std::string& prompt) {
    must(await(begin_saying(prompt)));
    return events({{"event_type", "prompt_submitted"}, {"order", "desc"}, {"limit", 1}})[0];
  }
  void import(const std::string& prompt, Timestamp time) {
    must(Importing(*this).import_prompt(transcripts.path(), prompt, prompt, time));
  }

  Json prompts_after(Duration time) {
    pause(time);
    finish_erasing();
    Json prompts;
    for (const Json& event : events({{"event_type", "prompt_submitted"}}))
      prompts.push_back(event["data"]["prompt"]);
    return prompts;
  }

  void reboot_with_the_clock_off_by(Duration step) {
    clock.step_wall(step);
    clock.reboot();
    crash_and_restart();
  }

  const Scratch transcripts;
};

TEST_F(Ageing, ErasesOnceADayAndImportedWordsByWhenTheyWereSaid) {
  say("first");
  pause(2h);
  say("second");
  EXPECT_EQ(prompts_after(8 * kDay), json(R"(["first","second"])"));
  import("old", FakeClock::kStart);
  import("late", FakeClock::kStart + 5 * kDay);
  EXPECT_EQ(prompts_after(47h), json(R"(["[ERASED]","second","[ERASED]","late"])"));
  restart();
  EXPECT_EQ(prompts_after(20h), json(R"(["[ERASED]","second","[ERASED]","late"])"));
  EXPECT_EQ(prompts_after(5h), json(R"(["[ERASED]","[ERASED]","[ERASED]","late"])"));
  EXPECT_EQ(prompts_after(5 * kDay)[3], "[ERASED]");
}

TEST_F(Ageing, ThatAKillCutsShortGoesOnWithoutWaitingADay) {
  for (int i = 0; i < 1100; ++i) begin_saying("old");
  settle();
  clock.advance(11 * kDay);
  service().eraser.tick();
  run_until([&] { return service().ledger->log().last_erasure() != Seq{}; });
  crash();
  // As when the kill comes between two of its plans.
  remove_quietly(home().erasing());
  must(start());
  ASSERT_EQ(prompts_after(0s).back(), "old");
  EXPECT_EQ(prompts_after(10min).back(), "[ERASED]");
}

TEST_F(Ageing, IsNotMisledByAClockThatIsAheadForAMoment) {
  say("before");
  pause(1h);
  clock.step_wall(120 * kDay);
  const Json during = say("during");
  EXPECT_EQ(during["time"], format_time(FakeClock::kStart + 1h));
  EXPECT_EQ(during["wall_time"], format_time(clock.wall()));
  restart();
  EXPECT_EQ(prompts_after(50min), json(R"(["before","during"])"));

  clock.step_wall(-120 * kDay);
  const Json after = say("after");
  EXPECT_EQ(after["time"], format_time(clock.wall()));
  EXPECT_FALSE(has(after, "wall_time"));
  tick();
  EXPECT_EQ(prompts_after(9 * kDay), json(R"(["before","during","after"])"));
  EXPECT_EQ(prompts_after(2 * kDay), json(R"(["[ERASED]","[ERASED]","[ERASED]"])"));
}

TEST_F(Ageing, NoticesAJumpBetweenTwoStarts) {
  say("before");
  stop();
  clock.step_wall(120 * kDay);
  must(start());
  EXPECT_EQ(say("during")["time"], format_time(FakeClock::kStart));
  EXPECT_EQ(prompts_after(30min), json(R"(["before","during"])"));
}

TEST_F(Ageing, BelievesAJumpAfterAnHourAndKeepsWhatWasSaidInIt) {
  say("before");
  clock.step_wall(120 * kDay);
  tick();
  say("during");
  EXPECT_EQ(prompts_after(59min), json(R"(["before","during"])"));
  EXPECT_EQ(prompts_after(1min), json(R"(["[ERASED]","during"])"));
  EXPECT_EQ(say("after")["time"], format_time(clock.wall()));
}

TEST_F(Ageing, IsNotMisledByAClockThatIsBehindAfterALongTimeOff) {
  say("before");
  clock.advance(20 * kDay);
  reboot_with_the_clock_off_by(-120 * kDay);
  say("during");
  import("imported", FakeClock::kStart + 20 * kDay);
  clock.step_wall(120 * kDay);
  tick();
  pause(1h);
  say("after");
  EXPECT_EQ(prompts_after(2 * kDay), json(R"(["[ERASED]","during","imported","after"])"));
}

TEST_F(Ageing, IsNotMisledByAClockThatIsBehindForAMoment) {
  pause(9 * kDay);
  clock.step_wall(-120 * kDay);
  tick();
  say("during");
  clock.step_wall(120 * kDay);
  tick();
  EXPECT_FALSE(has(say("after"), "wall_time"));
  EXPECT_EQ(prompts_after(2 * kDay), json(R"(["during","after"])"));
}

TEST_F(Ageing, WaitsTenMinutesAfterAReboot) {
  say("before");
  reboot_with_the_clock_off_by(120 * kDay);
  import("imported", FakeClock::kStart - 1h);
  EXPECT_EQ(prompts_after(9min), json(R"(["before","imported"])"));
  EXPECT_EQ(prompts_after(1min), json(R"(["[ERASED]","[ERASED]"])"));
}

TEST_F(Ageing, GoesByTheTrueDateWhileTheLogIsAhead) {
  say("before");
  reboot_with_the_clock_off_by(120 * kDay);
  say("during");
  clock.step_wall(-120 * kDay);
  tick();
  pause(5 * kDay);
  say("after");
  EXPECT_EQ(prompts_after(4 * kDay), json(R"(["before","during","after"])"));
  EXPECT_EQ(prompts_after(2 * kDay), json(R"(["[ERASED]","during","after"])"));
  EXPECT_EQ(prompts_after(5 * kDay), json(R"(["[ERASED]","[ERASED]","[ERASED]"])"));
}

}  // namespace
}  // namespace rollcall
