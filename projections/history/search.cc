#include "projections/history/search.h"

#include <cmath>

#include "core/base/text.h"
#include "projections/history/term_table.h"

namespace rollcall::history {
namespace {

constexpr size_t kMostTerms = 64;
constexpr size_t kConversationsRanked = 500;
constexpr size_t kPassagesRead = 3;  // Of each conversation that may be given.
constexpr size_t kSnippetChars = 160;
constexpr size_t kSnippetLead = 40;

double weight_of(PassageKind kind) { return 1 << static_cast<int>(kind); }

// A conversation that has every word.
struct Candidate {
  Subject subject;
  std::vector<PassageRow>
      best;  // Those with the most words, then the most telling, then the first.
  double score = 0;
};

// `found` has each word's rows.
std::optional<Candidate> judge(const IndexReader& index_reader, const Search& search,
                               std::vector<std::vector<PassageRow>> found) {
  Candidate candidate{index_reader.subject(found[0][0].conversation)};
  const Subject& subject = candidate.subject;
  const Window& window = search.window;
  if ((!search.project.empty() && fold_case(subject.project) != search.project) ||
      (!search.harness.empty() && subject.harness != search.harness) ||
      subject.first >= window.until || (subject.worked && subject.last < window.since))
    return std::nullopt;
  const bool is_inside = window.holds(subject.first) && window.holds(subject.last);
  std::vector<PassageRow> all;  // Each as often as it has words.
  for (std::vector<PassageRow>& rows : found) {
    std::erase_if(rows, [&](const PassageRow& row) {
      return !is_inside && !window.holds(index_reader.at(row.seq).event.moment());
    });
    if (rows.empty()) return std::nullopt;
    candidate.score += weight_of(std::ranges::max(rows, {}, &PassageRow::kind).kind);
    all.insert(all.end(), rows.begin(), rows.end());
  }
  std::ranges::sort(all);
  size_t most = 0;
  size_t rows = 0;
  for (size_t first = 0, end = 0; first < all.size(); first = end, ++rows) {
    while (end < all.size() && all[end] == all[first]) ++end;
    if (end - first > most) candidate.best.clear();
    most = std::max(most, end - first);
    if (end - first == most) candidate.best.push_back(all[first]);
  }
  std::ranges::stable_sort(candidate.best, std::greater(), &PassageRow::kind);
  if (most == found.size())
    candidate.score += static_cast<double>(most) * (2 + weight_of(candidate.best[0].kind));
  candidate.score += std::min(std::log10(static_cast<double>(rows)), 0.9);
  candidate.best.resize(std::min(candidate.best.size(), kPassagesRead));
  return candidate;
}

bool has_enough(const std::vector<Candidate>& candidates, const Search& search) {
  return candidates.size() >= std::max(kConversationsRanked, search.limit + 1);
}

// From the shard's latest conversation back.
void add_candidates(std::vector<Candidate>& candidates, const IndexReader& index_reader,
                    TermList list, int64_t shard, const Search& search) {
  std::vector<std::vector<PassageRow>> rows_of_words;
  for (const std::vector<Term>& word : search.words) {
    rows_of_words.push_back(rows_with(index_reader.database, list, shard, word));
    if (rows_of_words.back().empty()) return;
  }
  std::vector<PassageRow>& unjudged = rows_of_words[0];
  while (!unjudged.empty() && !has_enough(candidates, search)) {
    const int64_t conversation = unjudged.back().conversation;
    std::vector<std::vector<PassageRow>> found;
    for (const std::vector<PassageRow>& rows : rows_of_words) {
      const auto own = std::ranges::equal_range(rows, conversation, {}, &PassageRow::conversation);
      if (!own.empty()) found.emplace_back(own.begin(), own.end());
    }
    unjudged.resize(unjudged.size() - found[0].size());
    if (found.size() < search.words.size()) continue;
    if (auto candidate = judge(index_reader, search, std::move(found)))
      candidates.push_back(std::move(*candidate));
  }
}

std::vector<Candidate> candidates_in(const IndexReader& index_reader, TermList list,
                                     const Search& search) {
  std::vector<Candidate> candidates;
  for (const int64_t shard : shards_in(index_reader.database)) {
    if (has_enough(candidates, search)) break;
    add_candidates(candidates, index_reader, list, shard, search);
  }
  return candidates;
}

// Around the phrase or, failing that, the first of the longest of the terms.
void cut_snippet(Hit& hit, const std::string& text, const Search& search) {
  const auto finder = [&](const Term& term) -> const Term* {
    for (const std::vector<Term>& word : search.words) {
      for (const Term& sought : word) {
        if (sought.finds(term)) return &sought;
      }
    }
    return nullptr;
  };
  size_t centre = ascii_lower(text).find(search.phrase);
  size_t longest = centre == std::string::npos ? 0 : SIZE_MAX;
  for (const Term& term : terms_of(text)) {
    const Term* sought = finder(term);
    if (!sought || sought->folded.size() <= longest) continue;
    longest = sought->folded.size();
    centre = static_cast<size_t>(term.written.data() - text.data());
  }
  size_t start = longest == 0 || centre < kSnippetLead ? 0 : centre - kSnippetLead;
  if (start > 0 && text.find(' ', start) < centre) start = text.find(' ', start) + 1;
  while (start > 0 && (text[start] & 0xC0) == 0x80) ++start;
  hit.snippet = (start > 0 ? "…" : "") + shorten(text.substr(start), kSnippetChars);
  for (const Term& term : terms_of(hit.snippet)) {
    if (finder(term) && std::ranges::count(hit.matches, term.written) == 0)
      hit.matches.emplace_back(term.written);
  }
}

Hit hit_for(const IndexReader& index_reader, const Candidate& candidate, const Search& search) {
  const Subject& subject = candidate.subject;
  Hit hit{{subject.id, subject.title(), subject.project, subject.harness}};
  hit.score = candidate.score;
  hit.last = subject.last;
  for (const PassageRow& row : candidate.best) {
    const Stored stored = index_reader.at(row.seq);
    const Passage passage = passage_of(stored.event);
    const std::string text = one_line(passage.text, SIZE_MAX);
    const bool is_exact = fold_case(text).find(search.phrase) != std::string::npos;
    const bool has_passage = hit.seq != Seq{};
    if (has_passage && !is_exact) continue;
    std::tie(hit.time, hit.seq, hit.matched, hit.snippet) =
        std::tuple(stored.event.moment(), row.seq, passage.kind, text);
    if (!is_exact) continue;
    hit.score *= 2;
    break;
  }
  return hit;
}

}  // namespace

Result<Search> Search::of(std::string_view typed) {
  Search search;
  std::string text = one_line(skip_bom(typed), SIZE_MAX);
  // Chinese and Japanese keyboards have a space of their own.
  for (size_t at = 0; (at = text.find("\u3000", at)) != std::string::npos;)
    text.replace(at, 3, " ");
  search.phrase = fold_case(text);
  size_t terms = 0;
  for (const std::string& word : split(text, ' ')) {
    std::vector<Term> sought = terms_sought(word);
    for (Term& term : sought) term.written = {};
    terms += sought.size();
    if (!sought.empty()) search.words.push_back(std::move(sought));
  }
  if (terms > 0 && terms <= kMostTerms) return search;
  return invalid("{}", terms == 0 ? "A search needs a letter or a digit. For other signs, use "
                                    "`rollcall log --contains`"
                                  : "A search takes up to 64 words, or parts of words")
      .with("field", "q");
}

Hits search(const IndexReader& index_reader, const Search& search) {
  std::vector<Candidate> candidates = candidates_in(index_reader, TermList::kPassages, search);
  if (candidates.size() >= kConversationsRanked) {
    const int64_t oldest = candidates.back().subject.number;
    for (Candidate& more : candidates_in(index_reader, TermList::kTitles, search)) {
      if (more.subject.number < oldest) candidates.push_back(std::move(more));
    }
  }
  std::ranges::sort(candidates, std::greater(), [](const Candidate& one) {
    return std::tie(one.score, one.subject.last, one.subject.id);
  });
  Hits found{.truncated = candidates.size() > search.limit};
  // The same few are looked into whatever the limit, so that a smaller one gives the same order.
  candidates.resize(std::min(candidates.size(), std::max<size_t>(search.limit, 50)));
  for (const Candidate& one : candidates) found.hits.push_back(hit_for(index_reader, one, search));
  std::ranges::sort(found.hits, &Hit::is_better_than);
  found.hits.resize(std::min(found.hits.size(), search.limit));
  for (Hit& hit : found.hits) cut_snippet(hit, std::string(hit.snippet), search);
  return found;
}

std::vector<Subject> titled(const IndexReader& index_reader, const Search& search) {
  const std::vector<std::string> words = split(search.phrase, ' ');
  std::vector<Subject> subjects;
  for (Candidate& candidate : candidates_in(index_reader, TermList::kTitles, search)) {
    const auto is_in_title = [title =
                                  fold_case(candidate.subject.title())](const std::string& word) {
      return title.find(word) != std::string::npos;
    };
    if (std::ranges::all_of(words, is_in_title)) subjects.push_back(std::move(candidate.subject));
  }
  return subjects;
}

}  // namespace rollcall::history
