#include "core/base/terms.h"

#include <algorithm>
#include <memory>
#include <span>

#include <utf8proc.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kTermBytes = 40;
constexpr size_t kPartsOfOneWord = 8;

struct Letter {
  enum Sort { kOther, kLower, kUpper, kDigit, kUnspaced, kMark };
  Sort sort;
  std::string_view bytes;  // With any marks that follow it.
};

// Thai, Lao, kana and Han.
bool is_unspaced(int point) {
  return (point >= 0xE00 && point < 0xF00) || (point >= 0x3005 && point < 0xA000) ||
         (point >= 0xF900 && point < 0xFB00) || (point >= 0xFF66 && point < 0xFFA0) ||
         (point >= 0x20000 && point < 0x40000);
}

Letter::Sort sort_of(int point) {
  // Nearly all text is this, and it needs no looking up.
  if (point >= 'a' && point <= 'z') return Letter::kLower;
  if (point == ' ') return Letter::kOther;
  const utf8proc_category_t category = utf8proc_category(point);
  if (category == UTF8PROC_CATEGORY_LU) return Letter::kUpper;
  if (category >= UTF8PROC_CATEGORY_LL && category <= UTF8PROC_CATEGORY_LO)
    return is_unspaced(point) ? Letter::kUnspaced : Letter::kLower;
  // Emoji, but not the lines and blocks that tables are drawn with.
  if (category == UTF8PROC_CATEGORY_SO && point >= 0x2190 && (point < 0x2500 || point >= 0x25A0) &&
      point != 0xFFFD)
    return Letter::kUnspaced;
  if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) return Letter::kMark;
  return category == UTF8PROC_CATEGORY_ND ? Letter::kDigit : Letter::kOther;
}

std::string_view joined(std::span<const Letter> letters) {
  return {letters.front().bytes.begin(), letters.back().bytes.end()};
}

Term term_of(std::span<const Letter> letters, bool may_go_on = false) {
  const std::string_view written = joined(letters);
  const std::string_view start = joined(letters.first(std::min(letters.size(), kTermBytes)));
  if (std::ranges::all_of(start, [](unsigned char c) { return c < 0x80; }))
    return {ascii_lower(start), written, may_go_on};
  utf8proc_uint8_t* folded = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(start.data()),
                                   std::ssize(start), &folded,
                                   utf8proc_option_t(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE |
                                                     UTF8PROC_COMPAT | UTF8PROC_STRIPMARK));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, &std::free);
  std::string text(folded, folded + std::max<ptrdiff_t>(length, 0));
  // A ligature may fold to several words.
  std::erase_if(text, [](unsigned char c) { return c < 0x80 && !std::isalnum(c); });
  return {text.empty() ? std::string(start) : text, written, may_go_on};
}

// Calls `visit` with each run of letters and digits that are all spaced, or all not.
template <class Visit>
void for_each_run(std::string_view text, Visit visit) {
  std::vector<Letter> run;
  while (!text.empty()) {
    utf8proc_int32_t point = static_cast<unsigned char>(text[0]);
    const auto size = point < 0x80
                          ? 1
                          : utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                             std::ssize(text), &point);
    const Letter next{size > 0 ? sort_of(point) : Letter::kOther,
                      text.substr(0, static_cast<size_t>(std::max<ptrdiff_t>(size, 1)))};
    text.remove_prefix(next.bytes.size());
    if (next.sort == Letter::kMark) {
      if (!run.empty()) run.back().bytes = {run.back().bytes.begin(), next.bytes.end()};
      continue;
    }
    if (!run.empty() && (next.sort == Letter::kOther ||
                         (next.sort == Letter::kUnspaced) != (run[0].sort == Letter::kUnspaced))) {
      visit(std::span<const Letter>(run));
      run.clear();
    }
    if (next.sort != Letter::kOther) run.push_back(next);
  }
  if (!run.empty()) visit(std::span<const Letter>(run));
}

// As at the R of maxRetries, the S of HTTPServer, and the 2 of sha256.
bool starts_part(std::span<const Letter> run, size_t i) {
  if (run[i].sort == Letter::kUpper) {
    return run[i - 1].sort != Letter::kUpper ||
           (i + 1 < run.size() && run[i + 1].sort == Letter::kLower);
  }
  return (run[i].sort == Letter::kDigit) != (run[i - 1].sort == Letter::kDigit);
}

bool is_hash(std::span<const Letter> run) {
  return run.size() >= 7 && joined(run).find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

std::vector<Term> terms_of(std::string_view text) {
  constexpr size_t kBytesOfAWord = 5;
  std::vector<Term> terms;
  terms.reserve(text.size() / kBytesOfAWord);
  for_each_run(text, [&](std::span<const Letter> run) {
    if (run[0].sort == Letter::kUnspaced) {
      for (size_t i = 0; i < run.size(); ++i)
        terms.push_back(term_of(run.subspan(i, std::min<size_t>(2, run.size() - i))));
      return;
    }
    const size_t most = terms.size() + (is_hash(run) ? 1 : kPartsOfOneWord);
    for (size_t i = 0; i < run.size() && terms.size() < most; ++i) {
      if (i == 0 || starts_part(run, i)) terms.push_back(term_of(run.subspan(i)));
    }
  });
  return terms;
}

std::vector<Term> terms_sought(std::string_view word) {
  std::vector<Term> terms;
  for_each_run(word, [&](std::span<const Letter> run) {
    const bool unspaced = run[0].sort == Letter::kUnspaced;
    if (!unspaced || run.size() == 1) return terms.push_back(term_of(run, joined(run).size() >= 3));
    for (size_t i = 0; i + 1 < run.size(); ++i) terms.push_back(term_of(run.subspan(i, 2)));
  });
  return terms;
}

}  // namespace rollcall
