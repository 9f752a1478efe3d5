// The list, the brief, `activity`, the timeline and the conversation are held against a model of
// an agent's calls, at random.
// For other stories than the usual ones: --gtest_random_seed=N
#include <map>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "core/base/text.h"
#include "projections/conversation/passages.h"
#include "tests/support/test_service.h"

namespace rollcall {
namespace {

class CallsModel : public testing::TestWithParam<int>, protected TestService {
 protected:
  size_t roll(size_t sides) { return dice() % sides; }

  void emit(std::string_view type, const Json& data) {
    story += fmt::format("{} {}\n", type, dump(data));
    must(call("emit_event", {{"instance_id", id}, {"event_type", type}, {"event_data", data}}));
  }

  // Some harnesses give their calls no ids.
  Json call_of(const std::string& command) const {
    Json data = {{"tool", "Bash"}, {"command", command}};
    if (GetParam() % 2 == 0) data["call_id"] = "id of " + command;
    return data;
  }

  std::string one_of(const std::set<std::string>& commands) {
    return *std::next(commands.begin(), static_cast<ptrdiff_t>(roll(commands.size())));
  }

  void step() {
    const size_t choice = roll(100);
    if (choice < 35 && running.size() < 4 && started < 20) {
      const std::string command = fmt::format("job-{:02}", ++started);
      running.insert(command);
      unfinished.insert(command);
      emit("tool_started", call_of(command));
    } else if (choice < 60 && !unfinished.empty()) {
      const std::string command = one_of(unfinished);  // Perhaps of an earlier turn.
      running.erase(command);
      unfinished.erase(command);
      asking.erase(command);
      Json end = call_of(command);
      end["ok"] = roll(3) > 0;
      ended[command] = at(end, "ok") == true ? "finished" : "failed";
      emit("tool_finished", end);
    } else if (choice < 72 && !running.empty()) {
      const std::string command = one_of(running);
      asking.insert(command);
      emit("input_requested", call_of(command));
    } else if (choice < 90) {
      // A prompt is queued while it works, but is the answer to a call that asks.
      if (!asking.empty()) running = asking = {};
      emit("prompt_submitted", {{"prompt", "Go on"}});
    } else {
      running = asking = {};
      emit("turn_ended", Json::object());
    }
  }

  void check_list() {
    const Json instance = details(id);
    const std::set<std::string>& shown = asking.empty() ? running : asking;
    EXPECT_EQ(text_at(instance, "doing"), shown.empty() ? "" : *shown.rbegin());
    EXPECT_EQ(text_at(instance, "state") == "waiting", !asking.empty());
  }

  void check_brief() {
    const Json reply = must(call("get_brief", {{"instance_id", id}}));
    std::set<std::string> listed;
    std::set<std::string> waiting;
    for (const std::string& line : split(text_at(reply, "brief"), '\n')) {
      if (line.starts_with("- Since ")) listed.insert(line.substr(line.find("job-")));
      if (line.find("never allowed") != std::string::npos)
        waiting.insert(line.substr(line.find("job-")));
      if (line.find(" unfinished ") == std::string::npos) continue;
      const std::string command = line.substr(line.find("job-"));
      EXPECT_TRUE(unfinished.contains(command) && !running.contains(command)) << line;
    }
    EXPECT_EQ(listed, running);
    EXPECT_EQ(waiting, asking);
  }

  void check_activity() {
    const Json reply = must(call("get_activity", {{"instance_id", id}}));
    const Json& commands = at(list_at(reply, "instances").at(0), "commands");
    std::set<std::string> listed;
    for (const Json& entry : commands) {
      if (at(entry, "unfinished") == true) listed.insert(text_at(entry, "command"));
    }
    EXPECT_EQ(commands.size(), started);
    EXPECT_EQ(listed, unfinished);
  }

  void check_timeline() {
    const Json reply = must(call("get_timeline", {{"instance_id", id}}));
    EXPECT_EQ(text_at(list_at(reply, "spans").back(), "phase"), text_at(details(id), "shown_as"));
  }

  // As a reader that follows does, it replaces what it has from the first change on.
  void follow_conversation() {
    const Json page = must(call("get_conversation", {{"instance_id", id}, {"cursor", cursor}}));
    cursor = text_at(page, "cursor");
    if (!has(page, "first")) return;
    const auto first = json_as<conversation::Position>(at(page, "first"));
    auto fresh = json_as<std::vector<conversation::Passage>>(at(page, "passages"));
    if (first.step > 0) {
      const std::vector<conversation::Step>& kept = followed.at(first.passage).steps;
      fresh.at(0).steps.insert(fresh[0].steps.begin(), kept.begin(),
                               kept.begin() + static_cast<ptrdiff_t>(first.step));
    }
    followed.resize(first.passage);
    followed.insert(followed.end(), fresh.begin(), fresh.end());
  }

  void check_conversation() {
    follow_conversation();
    const Json afresh = must(call("get_conversation", {{"instance_id", id}}));
    EXPECT_EQ(as_json(followed), at(afresh, "passages"));

    std::multimap<std::string, std::string> expected(ended.begin(), ended.end());
    for (const std::string& command : unfinished)
      expected.emplace(command, running.contains(command) ? "running" : "abandoned");
    std::multimap<std::string, std::string> told;
    for (const conversation::Passage& passage : followed) {
      for (const conversation::Step& step : passage.steps) {
        if (step.outcome)
          told.emplace(text_at(at(step.event, "data"), "command"), name_of(*step.outcome));
      }
    }
    EXPECT_EQ(told, expected);
  }

  std::mt19937 dice{static_cast<unsigned>(100 * testing::GTEST_FLAG(random_seed) + GetParam())};
  const std::string id = enroll();
  std::string story;
  size_t started = 0;
  std::set<std::string> running;
  std::set<std::string> asking;              // Some of those.
  std::set<std::string> unfinished;          // All of those, and what earlier turns left.
  std::map<std::string, std::string> ended;  // With each one's outcome.
  std::vector<conversation::Passage> followed;
  std::string cursor;
};

TEST_P(CallsModel, EveryViewAgreesAboutEveryCall) {
  for (int count = 0; count < 70 && !HasFailure(); ++count) {
    step();
    check_list();
    check_brief();
    check_activity();
    check_timeline();
    check_conversation();
  }
  EXPECT_FALSE(HasFailure()) << story;
}

INSTANTIATE_TEST_SUITE_P(Seed, CallsModel, testing::Range(0, 8));

}  // namespace
}  // namespace rollcall
