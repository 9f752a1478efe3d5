// One erasure, with a fault at each of its operations in turn.
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include "core/audit/erasure.h"
#include "eventlog/copy.h"
#include "tests/faults/faulty_disk.h"
#include "tests/faults/sample_lines.h"
#include "tests/support/plain_tree.h"
#include "tests/support/test_service.h"
#include "tests/support/traces.h"

namespace rollcall {
namespace {

class StruckErasure {
 public:
  static constexpr const char* kText = "Quixwold";

  // The text is in a table, and in the write-ahead log.
  explicit StruckErasure(uint64_t seed) : disk(seed) {
    const std::string id = service_.enroll();
    for (int i = 0; i < 6; ++i) {
      if (i == 3) service_.restart();
      must(service_.call("emit_event",
                         {{"instance_id", id},
                          {"event_type", "prompt_submitted"},
                          {"event_data", {{"prompt", i % 2 == 0 ? kText : "other"}}}}));
    }
    before_ = must(lines_in(log()));
  }

  bool erase() { return service_.call("erase", {{"contains", kText}}).has_value(); }

  void recover(bool by_restart) {
    if (by_restart) service_.crash();
    disk.mend();
    if (by_restart) must(service_.start());
    service_.finish_erasing();
  }

  // True if it was carried out, and false if it was left undone.
  bool expect_all_or_nothing() {
    const std::vector<std::string> after = must(lines_in(log(), {.last = {before_.size()}}));
    const Seq by = log().last_erasure();
    std::vector<std::string> expected = before_;
    for (std::string& line : expected) {
      if (by != Seq{} && line.find(kText) != std::string::npos) line = erased_line(line, by);
    }
    EXPECT_EQ(after, expected);
    EXPECT_EQ(must(merkle::root_of(before_.size(), log().nodes())), plain_root(before_));
    EXPECT_EQ(error_of(check_erasures(log())), Json());
    EXPECT_EQ(files_holding(service_.home().root(), kText).empty(), by != Seq{});
    EXPECT_EQ(service_.service().ledger->state().save().find(kText) == std::string::npos,
              by != Seq{});
    return by != Seq{};
  }

  FaultyDisk disk;

 private:
  const Log& log() { return service_.service().ledger->log(); }

  TestService service_{{.host_name = "here"}, disk.medium()};
  std::vector<std::string> before_;
};

void strike_an_erasure(FaultyDisk::Fault fault) {
  const auto level = spdlog::get_level();
  spdlog::set_level(spdlog::level::off);
  uint64_t operation = 0;
  uint64_t finished_later = 0;
  for (; !testing::Test::HasFailure(); ++operation) {
    SCOPED_TRACE(fmt::format("operation {}", operation));
    StruckErasure erasure(operation);
    erasure.disk.plan(fault, operation);
    const bool returned = erasure.erase();
    if (!erasure.disk.has_struck()) break;
    erasure.recover(fault == FaultyDisk::Fault::kPowerCut || operation % 3 == 0);
    const bool done = erasure.expect_all_or_nothing();
    EXPECT_TRUE(done || !returned);
    if (done && !returned) ++finished_later;
  }
  spdlog::set_level(level);
  EXPECT_GT(finished_later, 20U);
  testing::Test::RecordProperty("operations", std::to_string(operation));
}

TEST(AnErasure, MayFailAnywhere) { strike_an_erasure(FaultyDisk::Fault::kError); }
TEST(AnErasure, MayFindTheDiskFull) { strike_an_erasure(FaultyDisk::Fault::kNoSpace); }
TEST(AnErasure, MayLosePower) { strike_an_erasure(FaultyDisk::Fault::kPowerCut); }

}  // namespace
}  // namespace rollcall
