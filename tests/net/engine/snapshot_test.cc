// Snapshots are a shortcut: with them, without them or with bad ones, the answers are the same.
#include <future>
#include <random>

#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

class Snapshotted : public testing::Test {
 protected:
  static constexpr uint64_t kInterval = 10;

  // What a ledger gives: its state, then the registry at each moment.
  using Answers = std::vector<std::string>;

  // The service's own interval is too long for it to leave any snapshot of so short a life.
  Snapshotted() {
    std::mt19937 random(1);
    std::vector<std::string> ids;
    for (int step = 0; step < 60; ++step) {
      if (step % 8 == 0) ids.push_back(service.enroll(step % 16 == 0 ? "odin" : "Þór"));
      act(ids[random() % ids.size()], step);
      live.push_back(service.service().ledger->state().registry.save());
      moments.push_back(service.clock.wall());
      service.clock.advance(Duration(1));
      service.advance(std::chrono::seconds(1));
    }
    service.stop();
    options.snapshot_interval = kInterval;
    const auto ledger = open();
    live.insert(live.begin(), ledger->state().save());
    last = ledger->state().last;
    must(ledger->registry_at(moments.back()));  // A long fold leaves snapshots behind it.
    ledger->close();
  }

  void act(const std::string& id, int step) {
    Json args = {{"instance_id", id}};
    if (step % 2 == 0) {
      args.update({{"context_percent", step}, {"current_epic", std::to_string(step / 9)}});
      std::ignore = service.call("heartbeat", args);  // A closed instance refuses.
      return;
    }
    args["request_id"] = std::to_string(step);
    if (step % 17 != 0) args["event_type"] = step % 3 == 0 ? "turn_ended" : "prompt_submitted";
    std::ignore = service.call(step % 17 == 0 ? "close_instance" : "emit_event", args);
  }

  std::shared_ptr<Ledger> open() const { return must(Ledger::open(options)); }

  Answers answers() const {
    const auto ledger = open();
    Answers given = {ledger->state().save()};
    for (const Timestamp moment : moments)
      given.push_back(must(ledger->registry_at(moment)).save());
    return given;
  }

  std::vector<Path> files() const {
    std::vector<Path> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(options.snapshots)) {
      if (entry.is_regular_file()) found.push_back(entry);
    }
    return found;
  }

  // Well-formed snapshots of an empty fleet, which change the answers if they are believed.
  void plant_false_ones(const Log& log, int fold_version = State::kFoldVersion) const {
    State empty;
    empty.last = last;
    must(Snapshots(options.snapshots / "latest", log, fold_version).save(last, empty.save()));
    must(Snapshots(options.snapshots / "history", log, fold_version)
             .save({kInterval}, empty.registry.save()));
  }

  // Returns once the snapshots that were due, if any, are written.
  static void tend(Ledger& ledger) {
    std::promise<void> done;
    Worker worker("chores", Worker::Priority::kNormal, [](const Task& task) { task(); });
    ledger.tend_snapshots(worker);
    worker.run([] { return ok(); }, [&](const Status&) { done.set_value(); });
    done.get_future().get();
  }

  TestService service{{.stale_after = std::chrono::seconds(9), .host_name = "here"}};
  Ledger::Options options{{service.home().log(), service.home().head_mark()},
                          service.home().snapshots()};
  std::vector<Timestamp> moments;
  Answers live;
  Seq last;
};

TEST_F(Snapshotted, AnswersAsItDidLive) {
  EXPECT_GT(files().size(), 5U);
  EXPECT_TRUE(answers() == live);
}

TEST_F(Snapshotted, AnswersTheSameWithoutThem) {
  std::filesystem::remove_all(options.snapshots);
  options.snapshot_interval = Ledger::Options().snapshot_interval;
  EXPECT_TRUE(answers() == live);
  EXPECT_FALSE(is_present(options.snapshots));
}

TEST_F(Snapshotted, ReallyReadsThemUnlessToldToRebuild) {
  plant_false_ones(open()->log());
  const Answers misled = answers();
  EXPECT_TRUE(misled[0] != live[0]);
  EXPECT_FALSE(std::equal(misled.begin() + 1, misled.end(), live.begin() + 1));
  options.rebuild = true;
  EXPECT_TRUE(answers() == live);
}

TEST_F(Snapshotted, IgnoresThoseOfAnotherFoldVersion) {
  plant_false_ones(open()->log(), State::kFoldVersion + 1);
  EXPECT_TRUE(answers() == live);
}

TEST_F(Snapshotted, IgnoresThoseOfAnotherHistory) {
  TestService other;
  while (other.last() < last) other.enroll();
  plant_false_ones(other.service().ledger->log());
  EXPECT_TRUE(answers() == live);
}

TEST_F(Snapshotted, IgnoresDamagedOnes) {
  const std::vector<std::function<void(std::string&)>> damages = {
      [](std::string& bytes) { bytes[bytes.size() / 2] ^= 1; },
      [](std::string& bytes) { bytes.resize(bytes.size() / 2); },
      [](std::string& bytes) { bytes.clear(); }};
  std::map<Path, std::string> sound;
  for (const Path& path : files()) sound[path] = must(read_file(path));
  for (const auto& spoil : damages) {
    for (auto [path, bytes] : sound) {
      spoil(bytes);
      must(write_file(path, bytes));
    }
    EXPECT_TRUE(answers() == live);
  }
}

TEST_F(Snapshotted, IgnoresOnesUnderTheWrongSeq) {
  const Path history = options.snapshots / "history";
  std::filesystem::rename(history / "30", history / "10");
  std::filesystem::rename(history / "20", history / "99999");
  EXPECT_TRUE(answers() == live);
}

TEST_F(Snapshotted, StartsFromAnOldOneAndFoldsTheRest) {
  must(service.start());
  service.enroll("later");
  const std::string state = service.service().ledger->state().save();
  service.crash();
  EXPECT_EQ(open()->state().save(), state);
  options.rebuild = true;
  EXPECT_EQ(open()->state().save(), state);
}

TEST_F(Snapshotted, LeaveNoDraftAfterACrashOrAFailure) {
  const Path latest = options.snapshots / "latest";
  std::filesystem::create_directories(latest / "2");  // No file can take a folder's place.
  must(write_file(latest / "1.new", "half"));
  const auto ledger = open();
  EXPECT_FALSE(is_present(latest / "1.new"));
  EXPECT_FALSE(Snapshots(latest, ledger->log(), State::kFoldVersion).save({2}, "whole"));
  EXPECT_FALSE(is_present(latest / "2.new"));
}

TEST_F(Snapshotted, AreWrittenAsTheLogGrows) {
  std::filesystem::remove_all(options.snapshots);
  must(service.start());
  service.crash();
  const auto ledger = open();
  tend(*ledger);
  for (const char* folder : {"latest", "history"}) {
    const Snapshots saved(options.snapshots / folder, ledger->log(), State::kFoldVersion);
    EXPECT_EQ(saved.newest().value().last, ledger->state().last) << folder;
  }
  EXPECT_TRUE(is_present(options.snapshots / "history" / "10"));
}

TEST_F(Snapshotted, ComeBackWhenAStopCameBeforeThoseOfThePast) {
  std::filesystem::remove_all(options.snapshots);
  open()->close();
  tend(*open());
  EXPECT_TRUE(is_present(options.snapshots / "history" / "10"));

  std::filesystem::remove_all(options.snapshots / "history" / "10");
  tend(*open());
  EXPECT_FALSE(is_present(options.snapshots / "history" / "10")) << "folded again at each start";
}

}  // namespace
}  // namespace rollcall
