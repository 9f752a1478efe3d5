#include <random>

#include <gtest/gtest.h>

#include "core/audit/erasure.h"
#include "eventlog/log.h"
#include "tests/support/results.h"
#include "tests/support/scratch.h"
#include "tests/support/traces.h"

namespace rollcall {
namespace {

std::map<Path, uintmax_t> tables_in(const Path& folder) {
  std::map<Path, uintmax_t> tables;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".sst") tables[entry.path()] = entry.file_size();
  }
  return tables;
}

TEST(Purging, RewritesOnlyTheTablesNearWhatWasErased) {
  std::mt19937 dice(1);
  const auto filler = [&] {
    std::string text(40'000, ' ');
    for (char& c : text) c = static_cast<char>('a' + dice() % 26);
    return text;
  };
  const Scratch scratch;
  const LogOptions options{scratch.path() / "log", scratch.path() / "mark"};
  // A few megabytes to a table, which each opening ends.
  for (int table = 0; table < 24; ++table) {
    const std::unique_ptr<Log> log = must(Log::open(options));
    std::vector<std::string> lines;
    for (Seq seq = log->last().next(); lines.size() < 60; seq = seq.next()) {
      const std::string data =
          dump({{"text", seq.value % 600 == 5 ? "Quixwold" : "other"}, {"filler", filler()}});
      lines.push_back(EventLine{.seq = seq, .type = "note", .data = data}.to_line());
    }
    must(log->append(lines));
  }
  const std::unique_ptr<Log> log = must(Log::open(options));
  const std::map<Path, uintmax_t> before = tables_in(options.folder);
  ASSERT_EQ(files_holding(options.folder, "Quixwold").size(), 3U);

  const std::vector lines = {must(log->read({5})), must(log->read({605})), must(log->read({1205}))};
  const Seq by = log->last().next();
  const std::string data = encode(erasure_of(lines, by, ""));
  must(log->append(
      std::array{EventLine{.seq = by, .type = events::LogErased::kType, .data = data}.to_line()}));
  must(log->purge(log->replaced_lines()));

  EXPECT_EQ(files_holding(options.folder, "Quixwold"), std::vector<std::string>());
  const auto is_untouched = [&](const auto& table) {
    return table.second > limits::kMiB && before.contains(table.first);
  };
  EXPECT_GE(std::ranges::count_if(tables_in(options.folder), is_untouched), 12);
}

}  // namespace
}  // namespace rollcall
