#include "projections/history/term_table.h"

#include <algorithm>
#include <cstring>

namespace rollcall::history {
namespace {

constexpr int kPartBits = TermWriter::kPartBits;
constexpr int kShardBits = 16;

// What its part and its shard leave unsaid of a PassageRow. A term's rows are these, end to end.
struct ShortRow {
  uint32_t conversation : kShardBits;
  uint32_t seq : kPartBits;
  uint32_t kind : 2;
};
static_assert(sizeof(ShortRow) == 4);

std::pair<int64_t, int64_t> part_and_shard(int64_t conversation, Seq seq) {
  return {static_cast<int64_t>(seq.value >> kPartBits), conversation >> kShardBits};
}

ShortRow short_row_at(std::string_view rows, size_t offset) {
  ShortRow row{};
  std::memcpy(&row, rows.data() + offset, sizeof row);
  return row;
}

std::vector<PassageRow> rows_with_term(sql::Database& database, TermList list, int64_t shard,
                                       const Term& term) {
  // No term has either byte.
  const std::string end = term.folded + (term.may_go_on ? '\xff' : '\x01');
  std::vector<PassageRow> found;
  for (sql::Rows stored =
           database.query("SELECT part, rows FROM term_parts CROSS JOIN terms USING (part, shard)"
                          " WHERE term_parts.shard = ? AND list = ? AND term >= ? AND term < ?",
                          shard, static_cast<int64_t>(list), term.folded, end);
       stored.next();) {
    const uint64_t part_begins = stored.seq(0).value << kPartBits;
    const std::string_view rows = stored.text(1);
    for (size_t offset = 0; offset < rows.size(); offset += sizeof(ShortRow)) {
      const ShortRow row = short_row_at(rows, offset);
      found.push_back({(shard << kShardBits) + row.conversation, Seq{part_begins + row.seq},
                       static_cast<PassageKind>(row.kind)});
    }
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

}  // namespace

void TermWriter::add(const PassageRow& row, std::string_view text, bool is_title) {
  const ShortRow short_row{static_cast<uint32_t>(row.conversation % (1 << kShardBits)),
                           static_cast<uint32_t>(row.seq.value % (1 << kPartBits)),
                           static_cast<uint32_t>(row.kind)};
  const std::string_view bytes(reinterpret_cast<const char*>(&short_row), sizeof short_row);
  const std::vector<Term> terms = terms_of(text);
  const auto add_to = [&](TermList list) {
    TextMap<std::string>& rows_of_terms = added_[{part_and_shard(row.conversation, row.seq), list}];
    for (const Term& term : terms) {
      std::string& rows = rows_of_terms[term.folded];
      if (!rows.ends_with(bytes)) rows += bytes;
    }
  };
  add_to(TermList::kPassages);
  if (is_title) add_to(TermList::kTitles);
}

void TermWriter::remove(int64_t conversation, Seq seq) {
  removed_[part_and_shard(conversation, seq)].set(seq.value % (1 << kPartBits));
}

void TermWriter::save() {
  for (const auto& [place, seqs] : removed_) save_removal(place, seqs);
  removed_.clear();
  for (const auto& [key, rows_of_terms] : added_)
    save_additions(key.first, key.second, rows_of_terms);
  added_.clear();
}

void TermWriter::save_removal(PartAndShard place, const SeqsOfPart& seqs) {
  struct ChangedTerm {
    int64_t list;
    std::string term;
    std::string rows;
  };
  const auto [part, shard] = place;
  std::vector<ChangedTerm> changed;
  for (sql::Rows stored = database_.query(
           "SELECT list, term, rows FROM terms WHERE part = ? AND shard = ?", part, shard);
       stored.next();) {
    const std::string_view rows = stored.text(2);
    std::string kept;
    for (size_t offset = 0; offset < rows.size(); offset += sizeof(ShortRow)) {
      if (!seqs[short_row_at(rows, offset).seq]) kept += rows.substr(offset, sizeof(ShortRow));
    }
    if (kept.size() < rows.size())
      changed.push_back({stored.number(0), std::string(stored.text(1)), std::move(kept)});
  }
  for (const auto& [list, term, rows] : changed) {
    if (rows.empty()) {
      database_.run("DELETE FROM terms WHERE (part, shard, list, term) = (?, ?, ?, ?)", part, shard,
                    list, term);
    } else {
      database_.run("UPDATE terms SET rows = ? WHERE (part, shard, list, term) = (?, ?, ?, ?)",
                    std::as_bytes(std::span(rows)), part, shard, list, term);
    }
  }
}

void TermWriter::save_additions(PartAndShard place, TermList list,
                                const TextMap<std::string>& rows_of_terms) {
  const auto [part, shard] = place;
  database_.run("INSERT OR IGNORE INTO term_parts VALUES (?, ?)", shard, part);
  // In the table's order, which fills its pages.
  std::vector<std::pair<std::string_view, std::string_view>> sorted(rows_of_terms.begin(),
                                                                    rows_of_terms.end());
  std::ranges::sort(sorted);
  for (const auto& [term, rows] : sorted) {
    database_.run(
        "INSERT INTO terms VALUES (?, ?, ?, ?, ?5)"
        " ON CONFLICT DO UPDATE SET rows = CAST(rows || ?5 AS BLOB)",
        part, shard, static_cast<int64_t>(list), term, std::as_bytes(std::span(rows)));
  }
}

int64_t shard_of(int64_t conversation) { return conversation >> kShardBits; }

std::vector<PassageRow> rows_with(sql::Database& database, TermList list, int64_t shard,
                                  const std::vector<Term>& terms) {
  std::vector<PassageRow> found = rows_with_term(database, list, shard, terms[0]);
  for (size_t i = 1; i < terms.size() && !found.empty(); ++i) {
    std::vector<PassageRow> common;
    std::ranges::set_intersection(found, rows_with_term(database, list, shard, terms[i]),
                                  std::back_inserter(common));
    found = std::move(common);
  }
  return found;
}

}  // namespace rollcall::history
