// For each term, the passages that have it.
//
// The table is cut two ways. A shard is about a week of conversations, so a search that has enough
// need not look at those that nobody has worked on since. A part is a run of seqs, so an erasure
// rewrites only its own. SQLite's FTS5 is not used because it keeps deleted terms until it has
// merged them all.
#pragma once

#include <bitset>

#include "core/base/terms.h"
#include "core/base/text_map.h"
#include "projections/history/passage.h"
#include "projections/history/sql.h"

namespace rollcall::history {

// Titles, and first prompts, are in both.
enum class TermList : int64_t { kPassages, kTitles };

// It holds its changes in memory until `save`.
class TermWriter {
 public:
  explicit TermWriter(sql::Database& database) : database_(database) {}

  void add(const PassageRow& row, std::string_view text, bool is_title);
  // Whatever was saved for that event. What is added for it before the next `save` stays.
  void remove(int64_t conversation, Seq seq);
  void save();

  static constexpr int kPartBits = 14;

 private:
  using PartAndShard = std::pair<int64_t, int64_t>;
  using SeqsOfPart = std::bitset<1 << kPartBits>;

  void save_removal(PartAndShard place, const SeqsOfPart& seqs);
  void save_additions(PartAndShard place, TermList list, const TextMap<std::string>& rows_of_terms);

  sql::Database& database_;
  std::map<std::pair<PartAndShard, TermList>, TextMap<std::string>> added_;
  std::map<PartAndShard, SeqsOfPart> removed_;
};

int64_t shard_of(int64_t conversation);
// Those of the shard that have every one of the terms, in order.
std::vector<PassageRow> rows_with(sql::Database& database, TermList list, int64_t shard,
                                  const std::vector<Term>& terms);

}  // namespace rollcall::history
