#include "projections/history/search.h"

#include <cmath>
#include <set>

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

// From 2 for what was said just now, by half of the difference after a week, down to 1.
double freshness_of(Timestamp said, Timestamp now) {
  const std::chrono::duration<double, std::chrono::weeks::period> age =
      std::max(now - said, Duration(0));
  return 1 + 1 / (1 + age.count());
}

// A conversation that has every word.
struct Candidate {
  Subject subject;
  std::vector<PassageRow> best;  // The first is the one to show, unless a later has the phrase.
  double score = 0;
};

// How well one passage would stand for its conversation.
struct PassageMerit {
  size_t words = 0;
  size_t words_not_in_title = 0;  // The title is shown anyway.
  PassageKind kind = PassageKind::kWork;
  Seq seq;

  friend auto operator<=>(const PassageMerit&, const PassageMerit&) = default;
};

bool has_word(const std::vector<Term>& terms, const std::vector<Term>& word) {
  return std::ranges::all_of(word, [&](const Term& sought) {
    return std::ranges::any_of(terms, [&](const Term& term) { return sought.finds(term); });
  });
}

bool passes_filters(const Subject& subject, const Search& search) {
  return (search.project.empty() || fold_case(subject.project) == search.project) &&
         (search.harness.empty() || subject.harness == search.harness) &&
         is_let_through(subject, search.one_shots) && subject.first < search.window.until &&
         (!subject.worked || subject.last >= search.window.since);
}

// The best first. `found` has each word's rows.
std::vector<PassageMerit> merits_of(const std::vector<std::vector<PassageRow>>& found,
                                    const Subject& subject, const Search& search) {
  const std::vector<Term> title =
      found.size() > 1 ? terms_of(subject.title()) : std::vector<Term>();
  std::vector<PassageMerit> each;
  for (size_t word = 0; word < found.size(); ++word) {
    const size_t is_new = has_word(title, search.words[word]) ? 0 : 1;
    for (const PassageRow& row : found[word]) each.push_back({1, is_new, row.kind, row.seq});
  }
  std::ranges::sort(each, {}, &PassageMerit::seq);
  std::vector<PassageMerit> merits;
  for (const PassageMerit& one : each) {
    if (merits.empty() || merits.back().seq != one.seq) merits.push_back({0, 0, one.kind, one.seq});
    ++merits.back().words;
    merits.back().words_not_in_title += one.words_not_in_title;
  }
  const auto best_end =
      merits.begin() + static_cast<ptrdiff_t>(std::min(merits.size(), kPassagesRead));
  std::ranges::partial_sort(merits, best_end, std::greater());
  return merits;
}

std::optional<Candidate> judge(const IndexReader& index_reader, const Search& search,
                               std::vector<std::vector<PassageRow>> found) {
  Candidate candidate{index_reader.subject(found[0][0].conversation)};
  const Subject& subject = candidate.subject;
  const Window& window = search.window;
  if (!passes_filters(subject, search)) return std::nullopt;
  const bool is_inside = window.holds(subject.first) && window.holds(subject.last);
  for (std::vector<PassageRow>& rows : found) {
    std::erase_if(rows, [&](const PassageRow& row) {
      return !is_inside && !window.holds(index_reader.at(row.seq).event.moment());
    });
    if (rows.empty()) return std::nullopt;
    candidate.score += weight_of(std::ranges::max(rows, {}, &PassageRow::kind).kind);
  }
  const std::vector<PassageMerit> merits = merits_of(found, subject, search);
  const PassageMerit& best = merits[0];
  if (best.words == found.size())
    candidate.score += static_cast<double>(best.words) * (2 + weight_of(best.kind));
  candidate.score += std::min(std::log10(static_cast<double>(merits.size())), 0.9);
  for (const PassageMerit& one : std::span(merits).first(std::min(merits.size(), kPassagesRead))) {
    if (one.words == best.words) candidate.best.push_back({subject.number, one.seq, one.kind});
  }
  return candidate;
}

// The rows of each of a search's words, fetched a shard at a time.
class WordRows {
 public:
  WordRows(const IndexReader& index_reader, TermList list, const Search& search)
      : index_reader_(index_reader), list_(list), search_(search) {}

  // Empty unless it has every word.
  std::vector<std::vector<PassageRow>> of(int64_t conversation) {
    std::vector<std::vector<PassageRow>> found;
    for (const std::vector<PassageRow>& rows : of_shard(shard_of(conversation))) {
      const auto own = std::ranges::equal_range(rows, conversation, {}, &PassageRow::conversation);
      if (own.empty()) return {};
      found.emplace_back(own.begin(), own.end());
    }
    return found;
  }

 private:
  const std::vector<std::vector<PassageRow>>& of_shard(int64_t shard) {
    const auto [known, is_new] = shards_.try_emplace(shard);
    std::vector<std::vector<PassageRow>>& rows = known->second;
    for (size_t word = 0; is_new && word < search_.words.size(); ++word) {
      rows.push_back(rows_with(index_reader_.database, list_, shard, search_.words[word]));
      if (rows.back().empty()) break;
    }
    return rows;
  }

  const IndexReader& index_reader_;
  const TermList list_;
  const Search& search_;
  std::map<int64_t, std::vector<std::vector<PassageRow>>> shards_;
};

// From the conversation that was worked on last, until there are enough. One-shot runs do not count
// towards that, however many there are.
std::vector<Candidate> candidates_in(const IndexReader& index_reader, TermList list,
                                     const Search& search) {
  const size_t enough = std::max(kConversationsRanked, search.limit + 1);
  WordRows word_rows(index_reader, list, search);
  std::vector<Candidate> candidates;
  size_t one_shots = 0;
  for (sql::Rows latest =
           index_reader.database.query("SELECT number FROM instances ORDER BY worked_at DESC");
       candidates.size() - one_shots < enough && latest.next();) {
    std::vector<std::vector<PassageRow>> found = word_rows.of(latest.number(0));
    if (found.empty()) continue;
    std::optional<Candidate> candidate = judge(index_reader, search, std::move(found));
    if (!candidate || (candidate->subject.one_shot && one_shots == enough)) continue;
    one_shots += candidate->subject.one_shot ? 1 : 0;
    candidates.push_back(std::move(*candidate));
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
  hit.one_shot = subject.one_shot;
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
  hit.score *= freshness_of(hit.time, search.now);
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
  return invalid("{}", terms == 0
                           ? "A search needs a letter, a digit or an emoji. For other signs, use "
                             "`rollcall log --contains`"
                           : "A search takes up to 64 words, or parts of words")
      .with("field", "q");
}

Hits search(const IndexReader& index_reader, const Search& search) {
  std::vector<Candidate> candidates = candidates_in(index_reader, TermList::kPassages, search);
  if (candidates.size() >= kConversationsRanked) {
    std::set<int64_t> known;
    for (const Candidate& one : candidates) known.insert(one.subject.number);
    for (Candidate& more : candidates_in(index_reader, TermList::kTitles, search)) {
      if (!known.contains(more.subject.number)) candidates.push_back(std::move(more));
    }
  }
  // When a match was said takes reading it. It was no later than its conversation's last work.
  std::ranges::sort(candidates, std::greater(), [&](const Candidate& one) {
    const Subject& subject = one.subject;
    return std::tuple(!subject.one_shot, one.score * freshness_of(subject.last, search.now),
                      subject.last, subject.number);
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
