// Finds conversations by their words.
#pragma once

#include "core/base/terms.h"
#include "projections/history/index_reader.h"
#include "projections/history/passage.h"
#include "projections/history/replies.h"

namespace rollcall::history {

struct Search {
  // Refuses a text with nothing to look for, or too much.
  static Result<Search> of(std::string_view typed);

  std::string phrase;  // Folded.
  std::vector<std::vector<Term>> words;
  std::string project;  // These two are folded, and may be empty.
  std::string harness;
  Window window;
  OneShots one_shots = OneShots::kAny;
  Timestamp now;
  size_t limit = 20;
};

struct Hit : SearchResult {
  double score = 0;

  // One-shot runs come last.
  bool is_better_than(const Hit& other) const {
    return std::tie(other.one_shot, score, time, instance_id) >
           std::tie(one_shot, other.score, other.time, other.instance_id);
  }
};

struct Hits {
  std::vector<Hit> hits;   // The best first.
  bool truncated = false;  // More conversations have the words.
};

// A conversation matches if each word is somewhere in it. Of very many, it ranks those that
// were worked on last, and the same of those with the words in their title.
Hits search(const IndexReader& index_reader, const Search& search);

// The conversations that now have all the words in their title, up to a few hundred.
std::vector<Subject> titled(const IndexReader& index_reader, const Search& search);

}  // namespace rollcall::history
