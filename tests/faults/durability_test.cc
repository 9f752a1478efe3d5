// The real service on a failing disk, with clients that retry as they are told to.
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include "core/audit/erasure.h"
#include "core/base/text.h"
#include "core/os/files.h"
#include "eventlog/copy.h"
#include "tests/faults/faulty_disk.h"
#include "tests/faults/promise.h"
#include "tests/faults/sample_lines.h"
#include "tests/support/test_service.h"
#include "tests/support/traces.h"

namespace rollcall {
namespace {

using Fault = FaultyDisk::Fault;

std::string words_of(size_t number) { return fmt::format("Quixwold {}.", number); }

// Every fourth request is a batch.
size_t parts_of(size_t number) { return number % 4 == 0 ? 2 + number % 3 : 1; }

TestService::Pending emit_numbered(TestService& service, const std::string& id, size_t number) {
  Json::array_t events;
  while (events.size() < parts_of(number)) {
    events.push_back({{"instance_id", id},
                      {"event_type", events.empty() ? "numbered" : "further"},
                      {"event_data", {{"number", number}, {"words", words_of(number)}}}});
  }
  Json request = events.size() == 1 ? events[0] : Json{{"events", events}};
  request["request_id"] = std::to_string(number);
  return service.begin(events.size() == 1 ? "emit_event" : "emit_events", request);
}

// The log reopens on another thread, so the number of ticks that it takes is not fixed.
void tick_until_writable(TestService& service) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!service.service().committer.admits()) {
    promise(std::chrono::steady_clock::now() < deadline, "the log never reopened");
    service.tick();
    std::this_thread::sleep_for(Duration(1));
  }
}

class Ordeal {
 public:
  explicit Ordeal(uint64_t seed) : disk(seed), random_(seed) {}

  void suffer(Fault fault) {
    disk.plan(fault, below(fault == Fault::kFailedSync ? 3 : 24));
    while (!disk.has_struck()) work();
    if (fault == Fault::kPowerCut || below(8) == 0) {
      service_.crash();
      disk.mend();
      start_again();
    } else {
      if (below(4) == 0) work();
      disk.mend();
      tick_until_writable(service_);
    }
    check();
  }

  void suffer_any() {
    constexpr std::array kFaults = {Fault::kPowerCut, Fault::kPowerCut, Fault::kError,
                                    Fault::kNoSpace, Fault::kFailedSync};
    suffer(kFaults[below(kFaults.size())]);
  }

  // Once every request has been retried, each is in the log exactly once.
  void finish() {
    for (int tries = 0; std::ranges::count(seqs_, 0U) > 0; ++tries) {
      promise(tries < 3, "a retry on a sound disk was refused");
      tick_until_writable(service_);
      write();
    }
    service_.finish_erasing();
    check();
    must(check_erasures(service_.service().ledger->log()));
    for (const size_t number : erased_) {
      promise(files_holding(service_.home().root(), words_of(number)).empty(),
              "the words of request {} are back", number);
    }
  }

  FaultyDisk disk;

 private:
  size_t below(size_t bound) { return random_() % bound; }

  // Now and then, with an erasure beside the writes.
  void work() {
    const size_t number = below(8 * seqs_.size() + 1);
    const bool erases = number < seqs_.size() && seqs_[number] != 0;
    const auto erasure =
        erases ? service_.begin("erase", {{"contains", words_of(number)}}) : nullptr;
    for (size_t part = 0; erases && part < parts_of(number); ++part)
      doomed_.insert(seqs_[number] + part);
    write();
    if (erases && service_.await(erasure)) erased_.insert(number);
    if (below(3) == 0) service_.tick();
  }

  // Retries, new requests and a duplicate of any one, all in flight together.
  void write() {
    seqs_.resize(seqs_.size() + 1 + below(3));
    std::vector<std::pair<size_t, TestService::Pending>> calls;
    const auto send = [&](size_t number) {
      calls.emplace_back(number, emit_numbered(service_, id_, number));
      // One step of the loop sends a batch to the disk, so that later calls queue behind it.
      if (below(3) == 0 && !calls.back().second->has_value()) {
        service_.run_until([steps = 0]() mutable { return steps++ == 1; });
      }
    };
    for (size_t number = 0; number < seqs_.size(); ++number) {
      if (seqs_[number] == 0) send(number);
    }
    send(below(seqs_.size()));
    for (const auto& [number, call] : calls) note(number, service_.await(call));
  }

  void note(size_t number, const Result<Json>& reply) {
    if (!reply) {
      return promise(code_of(reply) == "unavailable", "refused: {}", dump(error_of(reply)));
    }
    const uint64_t seq = reply.value().at("seq").get<uint64_t>() + 1 - parts_of(number);
    promise(seqs_[number] == 0 || seqs_[number] == seq, "request {} was lost or repeated", number);
    seqs_[number] = seq;
  }

  // Sometimes the power fails again during the recovery.
  void start_again() {
    if (below(8) == 0) {
      disk.plan(Fault::kPowerCut, below(100));
      std::ignore = service_.start();
      service_.crash();
      disk.mend();
    }
    must(service_.start());
  }

  void check() {
    const Log& log = service_.service().ledger->log();
    std::vector<std::string> lines = must(lines_in(log));
    promise(lines.size() >= shown_.size(), "events that were shown are lost");
    for (size_t i = 0; i < shown_.size(); ++i) {
      if (lines[i] == shown_[i]) continue;
      const std::optional<Erased> erased = EventLine::parse(lines[i]).value().erased;
      promise(doomed_.contains(i + 1) && erased && lines[i] == erased_line(shown_[i], erased->by),
              "an event was changed");
    }
    stored_.resize(seqs_.size());
    for (size_t i = shown_.size(); i < lines.size(); ++i) check_new(lines[i], {i + 1});
    promise(parts_due_ == 0, "the end of a batch is lost");
    shown_ = std::move(lines);
    for (size_t number = 0; number < seqs_.size(); ++number) {
      promise(seqs_[number] == 0 || seqs_[number] == stored_[number], "request {} is lost", number);
    }
    promise(must(merkle::root_of(shown_.size(), log.nodes())) == tree_.root(), "the root is wrong");
  }

  void check_new(const std::string& line, Seq seq) {
    const EventLine event = EventLine::parse(line).value();
    tree_.add(leaf_of(event, line));
    promise(event.seq == seq, "event {} has another seq", seq.value);
    promise((event.type == "further") == (parts_due_ > 0), "a batch is broken at {}", seq.value);
    if (parts_due_ > 0) --parts_due_;
    if (event.type != "numbered") return;
    const size_t number = json(event.data).at("number");
    parts_due_ = parts_of(number) - 1;
    const std::string request_id = fmt::format("\"{}\"", number);
    promise(event.erased ? doomed_.contains(seq.value) &&
                               event.request_digest == digest_of_request(request_id)
                         : event.request_id == request_id,
            "request {} was changed", number);
    promise(std::exchange(stored_.at(number), seq.value) == 0, "request {} is repeated", number);
  }

  std::mt19937_64 random_;
  TestService service_{{.host_name = "here"}, disk.medium()};
  const std::string id_ = service_.enroll();
  std::vector<uint64_t> seqs_;    // By request: the seq that it was told, or 0.
  std::vector<uint64_t> stored_;  // By request: where the log has it, or 0.
  std::set<uint64_t> doomed_;     // The seqs that were asked to be erased,
  std::set<size_t> erased_;       // and the requests of those that were said to be.
  std::vector<std::string> shown_;
  size_t parts_due_ = 0;
  merkle::Frontier tree_;
};

class Durability : public testing::Test {
 protected:
  Durability() { spdlog::set_level(spdlog::level::off); }
  ~Durability() override { spdlog::set_level(level_); }

 private:
  const spdlog::level::level_enum level_ = spdlog::get_level();
};

// For a long run, ROLLCALL_FAULTS gives their number.
TEST_F(Durability, NoAcknowledgedEventIsLostRepeatedOrChanged) {
  constexpr int kFaultsPerSeed = 25;
  const uint64_t faults = parse_count(variable("ROLLCALL_FAULTS")).value_or(1000);
  for (uint64_t seed = 1; seed <= faults / kFaultsPerSeed; ++seed) {
    Ordeal ordeal(seed);
    for (int fault = 0; fault < kFaultsPerSeed; ++fault) {
      ASSERT_NO_THROW(ordeal.suffer_any()) << "seed " << seed << ", fault " << fault;
    }
    ASSERT_NO_THROW(ordeal.finish()) << "seed " << seed;
  }
}

TEST_F(Durability, TheCheckFailsWithoutTheSync) {
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    Ordeal ordeal(seed);
    ordeal.disk.ignore_syncs();
    std::string complaint;
    try {
      for (int cut = 0; cut < 25; ++cut) ordeal.suffer(Fault::kPowerCut);
    } catch (const std::runtime_error& broken) {
      complaint = broken.what();
    }
    // The head mark may notice the loss before the check does.
    EXPECT_TRUE(complaint.ends_with(" lost") || complaint.find("once held") != std::string::npos)
        << "seed " << seed << ": " << complaint;
  }
}

class FailedWrite : public Durability {
 protected:
  // The second call is queued while the first is with the writer.
  void fail_two_writes(Fault fault) {
    disk.plan(fault);
    const auto first = emit_numbered(service, id, 1);
    service.run_until([steps = 0]() mutable { return steps++ == 1; });
    for (const auto& call : {first, emit_numbered(service, id, 2)}) {
      const Json error = error_of(service.await(call));
      EXPECT_EQ(text_at(error, "code"), "unavailable");
      EXPECT_EQ(text_at(error, "outcome"), "unknown");
    }
  }

  void expect_reads_only() {
    EXPECT_EQ(service.events(), before);
    EXPECT_EQ(text_at(service.details(id), "status"), "active");
    EXPECT_EQ(must(service.call("log_head")), head);
    EXPECT_EQ(code_of(service.call("ready")), "unavailable");
    const Json refusal = error_of(service.await(emit_numbered(service, id, 3)));
    EXPECT_EQ(text_at(refusal, "code"), "unavailable");
    EXPECT_FALSE(has(refusal, "outcome"));
  }

  void expect_retries_append_once() {
    for (const size_t number : {1, 2, 1, 2}) {
      EXPECT_EQ(must(service.await(emit_numbered(service, id, number)))["seq"],
                before.size() + number);
    }
    EXPECT_EQ(service.last().value, before.size() + 2);
  }

  FaultyDisk disk;
  TestService service{{.host_name = "here"}, disk.medium()};
  const std::string id = service.enroll();
  const Json before = service.events();
  const Json head = must(service.call("log_head"));
};

TEST_F(FailedWrite, ThatWasStoredAfterAllIsNotRepeated) {
  fail_two_writes(Fault::kFailedSync);
  expect_reads_only();
  tick_until_writable(service);
  EXPECT_EQ(service.last().value, before.size() + 1);
  expect_retries_append_once();
}

TEST_F(FailedWrite, LeavesReadsWorkingUntilTheDiskIsBack) {
  fail_two_writes(Fault::kNoSpace);
  expect_reads_only();
  disk.plan(Fault::kNoSpace);
  service.tick();
  while (!disk.has_struck()) std::this_thread::yield();  // The reopening has failed too.
  expect_reads_only();
  disk.mend();
  tick_until_writable(service);
  EXPECT_EQ(service.last().value, before.size());
  expect_retries_append_once();
}

}  // namespace
}  // namespace rollcall
