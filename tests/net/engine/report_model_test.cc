// Harnesses that start, work, clear, quit, die and resume at random, beside a daemon that comes and
// goes. For other stories than the usual ones: --gtest_random_seed=N
#include <future>
#include <random>
#include <set>
#include <thread>

#include <gtest/gtest.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/home/spool.h"
#include "core/os/processes.h"
#include "tests/support/test_service.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;

// Claude Code's bridge knows the conversation that it started in, and Gemini CLI's knows none.
// Codex has one process and one bridge for all of its conversations, and names them in each call.
struct ModelHarness {
  std::string name;
  std::string session;
  int64_t pid = 0;    // 0 while nothing runs.
  std::string cause;  // Of the start hook that has yet to run, if one has.
  std::string first_session;
  int64_t bridge_pid = 0;
  std::string bridge_instance;  // What the bridge was last told.

  bool shared() const { return name == "codex"; }
};

// The service looks a pid up in /proc, where a thread's id will do as well as a process's.
class RealPids {
 public:
  int64_t next() {
    std::promise<int64_t> told;
    std::future<int64_t> pid = told.get_future();
    threads_.emplace_back([told = std::move(told), ended = ended_]() mutable {
      told.set_value(gettid());
      ended.wait();
    });
    return pid.get();
  }

 private:
  std::vector<std::jthread> threads_;
  std::promise<void> end_;  // Its destruction lets them go.
  const std::shared_future<void> ended_ = end_.get_future();
};

class ReportModel : public testing::TestWithParam<int>, protected TestService {
 protected:
  ReportModel() : TestService({.stale_after = 10s}) {}

  size_t roll(size_t sides) { return dice() % sides; }
  void tell(const std::string& line) { story += line + '\n'; }

  Json report_of(const ModelHarness& harness, std::string_view source, std::string_view kind) {
    tell(fmt::format("{} {} in {}: {} {}", harness.name, harness.session, harness.pid, source,
                     kind));
    return {{"source", source},
            {"kind", kind},
            {"project", "odin"},
            {"harness", {{"name", harness.name}, {"session_id", harness.session}}},
            {"process", {{"pid", harness.pid}, {"shared", harness.shared()}}}};
  }

  // A hook that gets no answer spools its report, which may have been stored all the same.
  void hook(const ModelHarness& harness, std::string_view kind, const Json& more = Json::object()) {
    Json report = report_of(harness, "hook", kind);
    tell("  " + dump(more));
    report.update(more);
    report["request_id"] = std::to_string(++requests);
    if (up && roll(40) > 0) return note_instance(harness, must(call("report", report)));
    if (up) {
      const Pending unanswered = begin("report", report);
      if (roll(2) == 0) must(await(unanswered));
      go_down(true);
    }
    report["occurred_at"] = format_time(clock.wall());
    must(Spool(home()).add({report, identify_process(harness.pid)}, text_at(report, "request_id")));
  }

  // A bridge can only guess until the start hook has run, and its goodbye may come after the end.
  void bridge(ModelHarness& harness, std::string_view kind) {
    if (!up) return;
    Json report = report_of(harness, "bridge", kind);
    if (!harness.shared()) {
      report["harness"]["session_id"] = harness.first_session;
      if (harness.name == "gemini") report["harness"].erase("session_id");
      report["bridge"] = {{"pid", harness.bridge_pid}};
      put(report, "instance_id", harness.bridge_instance);
    }
    const Json reply = must(call("report", report));
    harness.bridge_instance = text_at(reply, "instance_id");
    if (harness.cause.empty() && kind != "end") note_instance(harness, reply);
  }

  void note_instance(const ModelHarness& harness, const Json& reply) {
    if (!has(reply, "instance_id")) return;
    const std::string& id = text_at(reply, has(reply, "parent_id") ? "parent_id" : "instance_id");
    EXPECT_EQ(instances.try_emplace(harness.session, id).first->second, id) << harness.session;
  }

  void start_bridge(ModelHarness& harness) {
    liveness[harness.bridge_pid] = Liveness::kGone;
    harness.bridge_pid = pids.next();
    harness.bridge_instance.clear();
  }

  void begin_conversation(ModelHarness& harness, std::string cause) {
    std::vector<std::string>& ended = resumable[harness.name];
    if (cause == "resume") {
      std::swap(ended[roll(ended.size())], ended.back());
      harness.session = ended.back();
      ended.pop_back();
    } else {
      harness.session = fmt::format("s{}", ++sessions);
    }
    harness.cause = std::move(cause);
  }

  void launch(ModelHarness& harness) {
    harness = {std::array{"claude", "gemini", "codex"}[roll(3)]};
    harness.pid = harness.shared() ? getpid() : pids.next();
    begin_conversation(harness,
                       !resumable[harness.name].empty() && roll(3) > 0 ? "resume" : "startup");
    harness.first_session = harness.session;
    start_bridge(harness);
  }

  void run_start_hook(ModelHarness& harness) {
    hook(harness, "start", {{"cause", std::exchange(harness.cause, {})}});
    started.insert(harness.session);
  }

  void work(const ModelHarness& harness) {
    Json more = {{"event_type", roll(3) == 0 ? "prompt" : "note"},
                 {"event_data", {{"number", sent.size()}}}};
    if (more["event_type"] == "note" && roll(3) == 0) more["agent_id"] = "helper";
    sent.push_back(harness.session);
    hook(harness, "event", more);
  }

  void clear(ModelHarness& harness) {
    hook(harness, "end", {{"reason", "clear"}});
    resumable[harness.name].push_back(harness.session);
    begin_conversation(harness, "clear");
    run_start_hook(harness);
  }

  void die(ModelHarness& harness) {
    tell(fmt::format("{} {} is gone", harness.name, harness.session));
    if (!harness.shared()) liveness[harness.pid] = Liveness::kGone;
    liveness[harness.bridge_pid] = Liveness::kGone;
    if (started.contains(harness.session)) resumable[harness.name].push_back(harness.session);
    harness.pid = 0;
  }

  void quit(ModelHarness& harness) {
    const bool bridge_first = roll(2) == 0;
    if (bridge_first) bridge(harness, "end");
    hook(harness, "end", {{"reason", "exit"}});
    if (!bridge_first) bridge(harness, "end");
    die(harness);
  }

  void act(ModelHarness& harness) {
    if (harness.pid == 0) launch(harness);
    const size_t choice = roll(100);
    if (choice < 25) return bridge(harness, roll(2) == 0 ? "join" : "heartbeat");
    if (choice < 33) return die(harness);
    if (choice < 38) {
      if (roll(2) == 0) bridge(harness, "end");
      tell("a new bridge for " + harness.session);
      return start_bridge(harness);
    }
    if (!harness.cause.empty()) return run_start_hook(harness);
    if (choice < 80) return work(harness);
    if (choice < 85) return hook(harness, "start", {{"cause", "compact"}});
    choice < 92 ? clear(harness) : quit(harness);
  }

  void go_down(bool crashing) {
    tell(crashing ? "the daemon crashes" : "the daemon stops");
    crashing ? crash() : stop();
    up = false;
  }

  void come_up() {
    tell("the daemon starts");
    must(start());
    up = true;
  }

  void step() {
    clock.advance(10ms);
    const size_t choice = roll(100);
    if (!up && choice < 25) return come_up();
    if (!up || choice < 88) return act(terminals[roll(terminals.size())]);
    if (choice < 97) {
      tell("time passes");
      return advance(1s * roll(8));
    }
    const Json before = list();
    go_down(roll(2) == 0);
    if (roll(2) == 0) return;
    come_up();
    EXPECT_EQ(list(), before) << "after a restart";
  }

  Json list(Json query = Json::object()) { return must(call("list_instances", std::move(query))); }

  // A bridge's stand-in may have had the session's id, until it was replaced.
  void expect_one_instance_each(const Json& listed) {
    std::map<std::string, int> claims;
    for (const Json& instance : list_at(listed, "instances")) {
      if (has(instance, "parent_id") || text_at(instance, "close_reason") == "replaced") continue;
      const std::string& session = text_at(at(instance, "harness"), "session_id");
      if (!started.contains(session)) continue;
      ++claims[session];
      note_instance({.session = session}, instance);
      for (const ModelHarness& harness : terminals) {
        if (harness.pid == 0 || harness.session != session || !harness.cause.empty()) continue;
        EXPECT_NE(text_at(instance, "status"), "closed") << session << " is running";
      }
    }
    for (const std::string& session : started) EXPECT_EQ(claims[session], 1) << session;
  }

  void expect_every_event_once_and_in_order() {
    size_t count = 0;
    for (const Json& event : events()) {
      EXPECT_NE(text_at(event, "type"), "log_gap");
      if (!has(at(event, "data"), "number")) continue;
      ASSERT_EQ(event["data"]["number"], count);
      note_instance({.session = sent.at(count++)}, details(text_at(event, "instance_id")));
    }
    EXPECT_EQ(count, sent.size());
  }

  std::mt19937 dice{static_cast<unsigned>(100 * testing::GTEST_FLAG(random_seed) + GetParam())};
  std::string story;
  bool up = true;
  int requests = 0;
  int sessions = 0;
  RealPids pids;
  std::array<ModelHarness, 3> terminals;
  std::map<std::string, std::vector<std::string>> resumable;  // Sessions, by harness.
  std::set<std::string> started;                              // Sessions that a hook has named.
  std::map<std::string, std::string> instances;               // By session.
  std::vector<std::string> sent;                              // The session of each event.
};

TEST_P(ReportModel, KeepsOneInstanceAndEveryEventOfEachConversation) {
  std::map<Timestamp, Json> seen;
  for (int count = 0; (count < 150 || !up) && !HasFailure(); ++count) {
    step();
    if (up) expect_one_instance_each(seen[clock.wall()] = list());
  }
  ASSERT_FALSE(HasFailure()) << story;
  expect_every_event_once_and_in_order();
  for (const auto& [time, listed] : seen)
    ASSERT_EQ(list({{"as_of", format_time(time)}}), listed) << format_time(time) << '\n' << story;
  EXPECT_FALSE(HasFailure()) << story;
}

INSTANTIATE_TEST_SUITE_P(Seed, ReportModel, testing::Range(1, 7));

}  // namespace
}  // namespace rollcall
