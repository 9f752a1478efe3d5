#include <random>

#include <gtest/gtest.h>

#include "core/base/text.h"
#include "core/events/words.h"
#include "eventlog/copy.h"
#include "net/api/operations/wake_instance.h"
#include "projections/registry/writes/observation.h"
#include "tests/support/test_service.h"
#include "tests/support/traces.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;
using Files = std::vector<std::string>;

constexpr const char* kPlanted = "Quixwold";

class Erasing : public testing::Test, protected TestService {
 protected:
  using TestService::TestService;

  const Log& log() { return service().ledger->log(); }
  TestService::Pending say(const std::string& id, const std::string& prompt,
                           Json more = Json::object()) {
    more.update({{"instance_id", id},
                 {"event_type", "prompt_submitted"},
                 {"event_data", {{"prompt", prompt}}}});
    return begin("emit_event", std::move(more));
  }
  Json erase_planted() { return must(call("erase", {{"contains", kPlanted}})); }
};

TEST_F(Erasing, LeavesNoTraceInTablesSnapshotsOrMemoryWhileWritesGoOn) {
  snapshot_interval = 10;
  restart();
  const std::string id = enroll();
  for (int i = 0; i < 40; ++i) {
    must(await(say(id, i % 13 == 0 ? kPlanted : "other")));
    tick();
  }
  restart();
  must(await(say(id, kPlanted)));
  const std::string held = dump(files_holding(home().root(), kPlanted));
  for (const char* kind : {".sst", ".log", "snapshots/latest", "snapshots/history"})
    ASSERT_NE(held.find(kind), std::string::npos) << kind << " is not among " << held;

  const Pending erasure = begin("erase", {{"contains", kPlanted}});
  while (!erasure->has_value()) {
    must(call("heartbeat", {{"instance_id", id}}));
    tick();
  }
  EXPECT_EQ(must(await(erasure))["erased"], 5);
  EXPECT_EQ(files_holding(home().root(), kPlanted), Files());
  EXPECT_EQ(details(id)["title"], kErased);
  EXPECT_EQ(service().committer.ahead().save(), service().ledger->state().registry.save());
  stop();
  EXPECT_EQ(files_holding(home().root(), kPlanted), Files());
}

TEST_F(Erasing, AmendsTheSnapshotsThatHaveTheInstanceAndLeavesTheRest) {
  snapshot_interval = 10;
  restart();
  const auto work_for_a_while = [&](const std::string& id) {
    for (int i = 0; i < 25; ++i) {
      must(call("heartbeat", {{"instance_id", id}}));
      tick();
    }
  };
  const std::string id = enroll();
  must(await(say(id, kPlanted)));
  work_for_a_while(id);
  must(call("close_instance", {{"instance_id", id}}));
  pause(31 * 24h);
  tick();
  work_for_a_while(enroll("thor"));
  restart();
  const Snapshots history(home().snapshots() / "history", log(), State::kFoldVersion);
  const std::vector<Seq> before = history.newest_first();
  ASSERT_GE(before.size(), 3U);
  const Path newest = home().snapshots() / "history" / std::to_string(before[0].value);
  const auto written = std::filesystem::last_write_time(newest);

  erase_planted();
  EXPECT_EQ(files_holding(home().root(), kPlanted), Files());
  EXPECT_EQ(std::filesystem::last_write_time(newest), written);
  for (const Seq last : before) {
    Registry folded;
    must(service().ledger->for_each({.last = last}, [&](const EventLine& event) {
      folded.apply(Event(event));
      return true;
    }));
    EXPECT_EQ(history.read(last), folded.save()) << last.value;
  }
}

TEST_F(Erasing, ThatACrashCutsShortIsFinishedAtTheNextStart) {
  const std::string id = enroll();
  for (int i = 0; i < 2100; ++i) say(id, kPlanted);
  settle();
  const Seq before = last();
  begin("erase", {{"contains", kPlanted}, {"reason", "asked"}});
  run_until([&] { return service().ledger->state().last > before; });
  crash_and_restart();
  ASSERT_FALSE(events({{"contains", kPlanted}}).empty());

  finish_erasing();
  EXPECT_EQ(files_holding(home().root(), kPlanted), Files());
  std::vector<size_t> sizes;
  for (const Json& erasure : events({{"event_type", "log_erased"}})) {
    sizes.push_back(erasure["data"]["lines"].size());
    EXPECT_EQ(erasure["data"]["reason"], "asked");
  }
  EXPECT_EQ(sizes, (std::vector<size_t>{1000, 1000, 100}));
  must(check_erasures(log()));
}

TEST_F(Erasing, IsNotUndoneByARetry) {
  const std::string id = enroll();
  const Json seq = must(await(say(id, kPlanted, {{"request_id", "once"}})))["seq"];
  erase_planted();
  for (int start = 0; start < 2; ++start) {
    EXPECT_EQ(must(await(say(id, kPlanted, {{"request_id", "once"}})))["seq"], seq);
    EXPECT_EQ(files_holding(home().root(), kPlanted), Files());
    crash_and_restart();
  }
}

TEST_F(Erasing, IsNotUndoneByAnObserver) {
  const std::string id = enroll();
  const auto observe = [&] {
    const Registry& registry = service().committer.ahead();
    Decision decision;
    add_observation(decision, registry, *registry.find(id), {.title = kPlanted});
    service().writes.append(decision.drafts);
    settle();
  };
  observe();
  ASSERT_EQ(details(id)["title"], kPlanted);
  erase_planted();
  observe();
  EXPECT_EQ(files_holding(home().root(), kPlanted), Files());
}

TEST_F(Erasing, LeavesALeafThatNoGuessCanBeTestedAgainst) {
  const std::string id = enroll();
  must(await(say(id, kPlanted)));
  must(await(say(id, kPlanted)));
  const Json lines = events({{"event_type", "prompt_submitted"}});
  EXPECT_GE(text_at(lines[0], "request_hash").size(), 20U);
  EXPECT_NE(lines[0]["request_hash"], lines[1]["request_hash"]);
  erase_planted();
  EXPECT_FALSE(has(events({{"event_type", "prompt_submitted"}})[0], "request_hash"));
}

TEST_F(Erasing, SurvivesACutThatTakesItsLogErased) {
  const std::string id = enroll();
  must(await(say(id, kPlanted)));
  const Seq cut = last();
  erase_planted();
  const Scratch scratch;
  const auto copy = must(Log::open(
      {.folder = scratch.path() / "log", .mark = scratch.path() / "mark", .rebinding = true}));
  must(copy_events(log(), *copy, cut, [](Seq) { return true; }));
  EXPECT_NE(dump(error_of(check_erasures(*copy))).find("unbound"), std::string::npos);

  const EventLine other{
      .seq = cut.next(), .time = clock.wall(), .type = "log_restored", .data = "{}"};
  must(copy->append(std::array{other.to_line()}));
  must(rebind_erasures(*copy, cut));
  must(check_erasures(*copy));
  EXPECT_EQ(must(merkle::root_of(cut.value, copy->nodes())),
            must(merkle::root_of(cut.value, log().nodes())));
}

// Every text that stands for words below has a "w:" in it.
void expect_only_words_to_differ(const Json& before, const Json& after, const std::string& path) {
  if (before.is_string() && after.is_string() && before != after) {
    EXPECT_NE(as_text(before).find("w:"), std::string::npos) << path << ": " << before;
    EXPECT_NE(as_text(after).find(kErased), std::string::npos) << path << ": " << after;
  } else if (before.is_structured() && before.type() == after.type() &&
             before.size() == after.size()) {
    for (const auto& [key, value] : before.items()) {
      expect_only_words_to_differ(value,
                                  before.is_array() ? after[std::stoul(key)] : at(after, key),
                                  fmt::format("{}.{}", path, key));
    }
  } else {
    EXPECT_EQ(before, after) << path;
  }
}

class Folds : public testing::TestWithParam<int>, protected TestService {
 protected:
  size_t roll(size_t sides) { return dice() % sides; }
  std::string word() { return fmt::format("w:{}.", roll(12)); }
  const char* one_of(std::initializer_list<const char*> all) {
    return all.begin()[roll(all.size())];
  }

  // Calls of different tools overlap. Those of one tool that have no ids are told apart by their
  // words alone, so they do not.
  Json work(const std::string& session) {
    const std::string tool = one_of({"Bash", "Edit", "Grep"});
    Json& call = calls[session + tool];
    if (call.is_null()) {
      call = {{"tool", tool}, {"command", word()}, {"files", {{{"path", word()}, {"op", "edit"}}}}};
      if (session == "a") call["call_id"] = std::to_string(dice());
      return {{"event_type", "tool_started"}, {"event_data", call}};
    }
    if (roll(3) == 0)
      return {{"event_type", "input_requested"}, {"event_data", pick(call, {"tool", "command"})}};
    call["ok"] = roll(4) > 0;
    return {{"event_type", "tool_finished"}, {"event_data", std::exchange(call, {})}};
  }

  Json news(const std::string& session) {
    const auto event = [](const char* type, const Json& data) -> Json {
      return {{"event_type", type}, {"event_data", data}};
    };
    switch (roll(14)) {
      case 0:
        return {
            {"kind", "start"}, {"git", {{"repo", "/r"}, {"branch", word()}}}, {"tags", {word()}}};
      case 1:
        return {{"kind", "end"}, {"reason", one_of({"clear", "exit 2", "exit w:1.", "w:2."})}};
      case 2:
        return event("prompt_submitted", {{"prompt", word()}, {"chars", 4}});
      case 3:
        return event("turn_ended", {{"outcome", one_of({"completed", "interrupted", "w:3."})},
                                    {"reply", word()}});
      case 4:
        return event("note", {{"text", word()}, {"spooled", true}, {"ok", false}});
      case 5:
        return {{"kind", "compacting"}};
      default:
        return work(session);
    }
  }

  void step() {
    const std::string session = one_of({"a", "b", "c"});
    Json report = {{"source", "hook"},
                   {"kind", "event"},
                   {"harness", {{"name", "claude"}, {"session_id", session}}},
                   {"request_id", std::to_string(dice())}};
    report.update(news(session));
    if (roll(10) == 0) report["occurred_at"] = format_time(clock.wall() - 5s);
    const Json id = at(must(call("report", report)), "instance_id");
    if (roll(10) == 0)
      std::ignore = call("heartbeat", {{"instance_id", id}, {"current_epic", word()}});
    if (roll(10) == 0)
      std::ignore = call("wake_instance", {{"instance_id", id}, {"message", word()}});
    pause(1s * roll(3));
  }

  // The whole state after each of the first events.
  Json folds(Seq end) {
    Json all;
    State state;
    must(service().ledger->for_each({.last = end}, [&](const EventLine& event) {
      state.apply(Event(event));
      Json parts = {encode(state), state.request_ids.save()};
      for (const std::string& line : split(state.registry.save(), '\n'))
        parts.push_back(without(json(line), {"has_erased"}));
      all.push_back(std::move(parts));
      return true;
    }));
    return all;
  }

  std::mt19937 dice{static_cast<unsigned>(GetParam())};
  std::map<std::string, Json> calls;
};

TEST_P(Folds, DifferOnlyInWords) {
  on_open = [](Service& service) {
    service.routes.provide(api::wake_instance(), &WritePath::handle<WakeRequest>, service.writes);
  };
  restart();
  for (int count = 0; count < 120; ++count) step();
  const Seq end = last();
  const Json before = folds(end);
  const Json head = must(call("log_head"));
  std::vector<Json> filters = {{{"contains", word()}}, {{"contains", word()}}};
  for (int count = 0; count < 4; ++count) filters.push_back({{"seq", 4 + roll(end.value - 4)}});
  filters.push_back({{"until", format_time(FakeClock::kStart + 1s * roll(100))}});
  filters.push_back({{"project", "project"}});
  for (const Json& filter : filters) {
    must(call("erase", filter));
    expect_only_words_to_differ(before, folds(end), dump(filter));
    ASSERT_FALSE(HasFailure());
    EXPECT_EQ(must(sign_head(service().ledger->log(), service().key, end)), as_text(head));
    EXPECT_EQ(service().ledger->state().registry.save(),
              must(service().ledger->registry_after(last())).save());
  }
  EXPECT_EQ(dump(folds(end)).find("w:"), std::string::npos);
}

INSTANTIATE_TEST_SUITE_P(Seed, Folds, testing::Range(1, 7));

}  // namespace
}  // namespace rollcall
