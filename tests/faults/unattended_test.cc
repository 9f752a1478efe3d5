// Erasures, ageings, imports and rebuilds of the index. At any of their operations the disk may
// fill or fail, or the clock may jump.
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include "core/base/text.h"
#include "eventlog/copy.h"
#include "tests/faults/faulty_disk.h"
#include "tests/faults/promise.h"
#include "tests/support/importing.h"
#include "tests/support/traces.h"

namespace rollcall {
namespace {

class UnattendedOrdeal {
 public:
  enum class Job { kErasure, kAgeing, kImport, kRebuild };
  enum class Mishap { kLittleRoom, kFullDisk, kPowerCut, kClockJump };

  explicit UnattendedOrdeal(uint64_t seed) : disk_(seed), random_(seed) {
    disk_.cover_sqlite_and_free_space();
    // Enough for a rebuild of the index to ask for room.
    for (int i = 0; i < 300; ++i) service_.begin("heartbeat", {{"instance_id", id_}});
    service_.settle();
  }

  // Nothing if the job ended before the mishap came.
  std::optional<std::pair<Job, Mishap>> suffer_any() {
    const auto job = static_cast<Job>(below(4));
    const auto mishap = static_cast<Mishap>(below(4));
    promise(say_something(), "a write on a sound disk was refused");
    plan(mishap, below(job == Job::kImport || below(2) == 0 ? 30 : 200));
    run(job);
    const bool has_struck = disk_.call_off_unless_struck();
    if (mishap == Mishap::kPowerCut && has_struck) restart();
    if (jump_.load() != Duration()) live_with_the_wrong_clock();
    check_that_health_is_honest();
    recover();
    check_words();
    return has_struck ? std::optional(std::pair(job, mishap)) : std::nullopt;
  }

  void finish() {
    service_.pause(std::chrono::hours(25));
    recover();
    check_words();
    for (size_t number = 0; number < words_.size(); ++number) {
      const Saying& words = words_[number];
      const bool is_overdue = age_of(words) > kKeptFor + std::chrono::days(1) && !is_log_ahead_;
      if (!words.is_acknowledged || !(words.is_said_to_be_erased || is_overdue)) continue;
      promise(files_holding(service_.home().root(), text_of(number)).empty(),
              "words {} are still in a file", number);
    }
    must(check_erasures(service_.service().ledger->log()));
  }

 private:
  static constexpr Duration kKeptFor = std::chrono::days(10);

  struct Saying {
    Timestamp said;
    bool is_imported = false;
    bool is_acknowledged = false;
    bool is_asked_to_be_erased = false;
    bool is_said_to_be_erased = false;
  };

  size_t below(size_t bound) { return random_() % bound; }
  Timestamp true_time() const { return service_.clock.wall() - jump_.load(); }
  Duration age_of(const Saying& words) const { return true_time() - words.said; }

  // As the index has it too. Its length, which erasing keeps, tells its number.
  static std::string text_of(size_t number) {
    std::string text = fmt::format("quixwold{:04}", number);
    std::ranges::transform(text, text.begin(), [](char c) { return c <= '9' ? c - '0' + 'a' : c; });
    return text;
  }
  static std::string prompt_of(size_t number) { return text_of(number) + std::string(number, '.'); }

  bool say_something() {
    const size_t number = words_.size();
    words_.push_back({true_time()});
    const Json data = {{"prompt", prompt_of(number)}, {"chars", prompt_of(number).size()}};
    const Json report = {{"source", "hook"},
                         {"kind", "event"},
                         {"harness", {{"name", "claude"}, {"session_id", "live"}}},
                         {"event_type", "prompt_submitted"},
                         {"event_data", data}};
    words_[number].is_acknowledged = service_.call("report", report).has_value();
    return words_[number].is_acknowledged;
  }

  void plan(Mishap mishap, uint64_t operations) {
    using Fault = FaultyDisk::Fault;
    const Duration size = std::chrono::days(2 + below(300)) * (below(2) == 0 ? 1 : -1);
    switch (mishap) {
      case Mishap::kLittleRoom:
        return disk_.plan(Fault::kHarmless, operations,
                          [this] { disk_.free_bytes = limits::kDiskReserveBytes + 1; });
      case Mishap::kFullDisk:
        return disk_.plan(Fault::kNoSpace, operations, [this] { disk_.free_bytes = 0; });
      case Mishap::kPowerCut:
        return disk_.plan(Fault::kPowerCut, operations);
      case Mishap::kClockJump:
        return disk_.plan(Fault::kHarmless, operations, [this, size] {
          service_.clock.step_wall(size);
          jump_ = size;
        });
    }
  }

  void run(Job job) {
    switch (job) {
      case Job::kErasure: {
        const size_t number = words_.size() - 1 - below(std::min<size_t>(words_.size(), 3));
        words_[number].is_asked_to_be_erased = true;
        const Result<Json> erased = service_.call("erase", {{"contains", text_of(number)}});
        words_[number].is_said_to_be_erased |= erased.has_value();
        return;
      }
      case Job::kAgeing:
        service_.pause(std::chrono::hours(24 + below(150)));
        return let_the_eraser_try();
      case Job::kImport:
        words_.push_back({import_date_ - std::chrono::hours(below(360)), true});
        return import(words_.size() - 1);
      case Job::kRebuild:
        must(service_.service().ledger->index().discard());
        std::ignore = search();
        return;
    }
  }

  void import(size_t number) {
    words_[number].is_acknowledged =
        Importing(service_)
            .import_prompt(transcripts_.path(), fmt::format("s{}", number), prompt_of(number),
                           words_[number].said)
            .has_value();
  }

  // It asks again for as long as the index is being built.
  bool search() {
    while (true) {
      const Result<Json> found = service_.call("search_history", {{"q", "quixwold"}});
      if (found || !has(found.error().details, "indexed")) return found.has_value();
    }
  }

  void let_the_eraser_try() {
    service_.tick();
    service_.run_until([&] { return service_.service().eraser.is_idle(); });
  }

  void restart() {
    service_.crash();
    disk_.mend();
    must(service_.start());
  }

  // For under ten minutes, after which it would be believed.
  void live_with_the_wrong_clock() {
    const size_t choice = below(12);
    // After a reboot only the log can show that the clock is behind. So its time must be right, and
    // the jump longer than its silence.
    const bool is_shown_by_log = std::chrono::abs(jump_.load()) > std::chrono::days(9);
    if (choice == 0 && !is_log_ahead_ && is_shown_by_log) {
      service_.clock.reboot();
      is_log_ahead_ = jump_.load() > Duration();
    }
    clock_jumps_ += fmt::format("a jump of {} days before words {}, in way {}\n",
                                jump_.load() / std::chrono::days(1), words_.size(), choice);
    if (choice < 3) restart();
    promise(say_something(), "a wrong clock stopped a write");
    if (below(3) == 0) {
      words_.push_back({true_time() - std::chrono::hours(1), true});
      import(words_.size() - 1);
    }
    let_the_eraser_try();
    service_.clock.advance(std::chrono::seconds(below(540)));
    let_the_eraser_try();
    promise(is_log_ahead_ || reason_of(health::Component::kClock) != health::Reason::kOk,
            "health does not show the wrong clock");
  }

  health::Reason reason_of(health::Component component) {
    return service_.service().probes.of.at(component)().reason;
  }

  bool is_healthy() {
    using enum health::Component;
    return std::ranges::all_of(std::array{kLog, kDisk, kProjections}, [&](health::Component one) {
      return reason_of(one) == health::Reason::kOk;
    });
  }

  void check_that_health_is_honest() {
    let_the_eraser_try();
    const bool can_write = say_something();
    promise(can_write || disk_.free_bytes < limits::kDiskReserveBytes,
            "there is room for writes, yet one was refused");
    const bool can_search = search();
    const bool is_erasing = service_.service().eraser.unfinished().has_value();
    promise((can_write && can_search && !is_erasing) || !is_healthy(),
            "healthy, though writes: {}, searches: {}, erasing: {}", can_write, can_search,
            is_erasing);
  }

  void recover() {
    disk_.mend();
    disk_.free_bytes = UINT32_MAX;
    service_.clock.step_wall(-jump_.exchange({}));
    const Deadline deadline = deadline_in(std::chrono::minutes(1));
    do {
      promise(!has_passed(deadline), "it never became healthy again");
      service_.finish_erasing();
    } while (!is_healthy());
    for (size_t number = 0; number < words_.size(); ++number) {
      if (words_[number].is_imported && !words_[number].is_acknowledged) import(number);
      promise(!words_[number].is_imported || words_[number].is_acknowledged,
              "an import on a sound disk was refused");
    }
    import_date_ = true_time();
  }

  // For each prompt in the log, its number, and whether it has its words.
  std::multimap<size_t, bool> stored_words() {
    std::multimap<size_t, bool> stored;
    must(service_.service().ledger->for_each({}, [&](const EventLine& line) {
      if (line.type != events::Prompt::kType) return true;
      const auto asked = decode<events::Prompt>(line.data);
      const size_t number = static_cast<size_t>(asked.chars.value()) - text_of(0).size();
      stored.emplace(number, asked.prompt == prompt_of(number));
      return true;
    }));
    return stored;
  }

  void check_words() {
    const std::multimap<size_t, bool> stored = stored_words();
    for (size_t number = 0; number < words_.size(); ++number) {
      const Saying& words = words_[number];
      if (!words.is_acknowledged) continue;
      promise(stored.count(number) == 1, "words {} are there {} times", number,
              stored.count(number));
      const bool has_words = stored.find(number)->second;
      promise(has_words || words.is_asked_to_be_erased || age_of(words) >= kKeptFor,
              "words {} went at the age of {}, after:\n{}", number, format_age(age_of(words)),
              clock_jumps_);
    }
  }

  FaultyDisk disk_;
  std::mt19937_64 random_;
  const Scratch transcripts_;
  TestService service_{{.host_name = "here", .keep_words_for = kKeptFor}, disk_.medium()};
  const std::string id_ = service_.enroll();
  std::atomic<Duration> jump_{};  // How wrong the clock is.
  bool is_log_ahead_ = false;
  std::string clock_jumps_;
  Timestamp import_date_ = true_time();
  std::vector<Saying> words_;
};

// For a long run, ROLLCALL_FAULTS gives their number.
TEST(Unattended, NothingIsLostOrErasedEarlyAndHealthIsHonest) {
  constexpr uint64_t kFaultsPerSeed = 25;
  const auto level = spdlog::get_level();
  spdlog::set_level(spdlog::level::off);
  const uint64_t faults = parse_count(variable("ROLLCALL_FAULTS")).value_or(300);
  std::set<std::pair<UnattendedOrdeal::Job, UnattendedOrdeal::Mishap>> met;
  for (uint64_t seed = 1; seed <= faults / kFaultsPerSeed && !HasFailure(); ++seed) {
    try {
      UnattendedOrdeal ordeal(seed);
      for (uint64_t count = 0; count < kFaultsPerSeed;) {
        const auto struck = ordeal.suffer_any();
        if (!struck) continue;
        met.insert(*struck);
        ++count;
      }
      ordeal.finish();
    } catch (const std::runtime_error& broken) {
      ADD_FAILURE() << "seed " << seed << ": " << broken.what();
    }
  }
  spdlog::set_level(level);
  EXPECT_EQ(met.size(), 16U);
}

}  // namespace
}  // namespace rollcall
