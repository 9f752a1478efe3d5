#include "projections/registry/conversation/ending.h"

#include <set>

#include <gtest/gtest.h>

#include "projections/registry/writes/report.h"
#include "tests/support/fold.h"

namespace rollcall {
namespace {

enum Pid { kOwner = 10, kShell, kFront, kServer };

Process process_with(int64_t pid) { return {pid, 1, "boot", "namespace"}; }

TerminalCandidate client_with(int64_t pid) {
  return {{process_with(pid), process_with(kShell), process_with(kOwner)}, Terminal{"/dev/pts/1"}};
}

class Endings : public testing::Test, protected Fold {
 protected:
  Endings() { terminal_candidates = {client_with(kFront)}; }

  InstanceId hook(const char* kind, Json args = Json::object()) {
    args.update(
        {{"source", "hook"},
         {"kind", kind},
         {"project", "odin"},
         {"harness", {{"name", reporter.shared ? "codex" : "claude"}, {"session_id", session}}},
         {"process", as_json(reporter)}});
    return write("report", args);
  }

  Ending with_gone(const InstanceId& id, const std::set<int64_t>& gone) const {
    return judge_ending(*registry.find(id), [&](const Process& process) {
      return gone.contains(process.pid) ? Liveness::kGone : Liveness::kRunning;
    });
  }

  void share_process() { reporter = {kServer, 1, "boot", "namespace", true}; }

  std::string session = "one";
  Process reporter = process_with(kFront);
};

TEST_F(Endings, FollowFromWhatElseWent) {
  const InstanceId id = hook("start");
  EXPECT_EQ(with_gone(id, {}), Ending::kUnknown);
  EXPECT_EQ(with_gone(id, {kFront}), Ending::kKilled);
  EXPECT_EQ(with_gone(id, {kOwner, kShell}), Ending::kUnknown);
  EXPECT_EQ(with_gone(id, {kOwner, kShell, kFront}), Ending::kTerminalLost);
  hook("end", {{"reason", "other"}});
  EXPECT_EQ(with_gone(id, {kShell, kFront}), Ending::kQuit);
  EXPECT_EQ(with_gone(id, {kOwner, kShell, kFront}), Ending::kTerminalLost);
  EXPECT_EQ(judge_ending(*registry.find(id), [](const Process&) { return Liveness::kRebooted; }),
            Ending::kReboot);
}

TEST_F(Endings, AOneShotRunIsLostOnlyInTheMiddleOfItsTurn) {
  terminal_candidates[0].seat.one_shot = true;
  const InstanceId id = hook("event", {{"event_type", "prompt_submitted"}});
  EXPECT_EQ(with_gone(id, {kFront}), Ending::kKilled);
  hook("event", {{"event_type", "turn_ended"}});
  EXPECT_EQ(with_gone(id, {kOwner, kShell, kFront}), Ending::kFinished);
}

TEST_F(Endings, AClientIsKilledOnlyIfItsServerIsToo) {
  share_process();
  const InstanceId id = hook("start");
  EXPECT_EQ(with_gone(id, {kServer}), Ending::kUnknown);
  EXPECT_EQ(with_gone(id, {kFront}), Ending::kQuit);
  EXPECT_EQ(with_gone(id, {kFront, kServer}), Ending::kKilled);
}

TEST_F(Endings, OfSeveralClientsTheOneThatWasTypedIntoAndStartedJustBeforeIsTaken) {
  share_process();
  session = "01a2b424-08ad-72e1-8e1a-60f7698eba7c";
  const Timestamp birth(Duration(0x01a2b42408ad));
  terminal_candidates.clear();
  for (const auto& [pid, started_s, typed_s] :
       {std::tuple{21, -9, 60}, {22, -2, 60}, {23, 3, 60}, {24, -1, 30}}) {
    terminal_candidates.push_back(client_with(pid));
    terminal_candidates.back().started = birth + std::chrono::seconds(started_s);
    terminal_candidates.back().last_input = birth + std::chrono::seconds(typed_s);
  }
  const InstanceId id = hook("start");
  EXPECT_EQ(registry.find(id)->profile->seat.front.pid, 22);
}

}  // namespace
}  // namespace rollcall
