// The pieces of a text that a search can find: its words, the parts of its identifiers and paths,
// and each pair of characters in scripts that have no spaces, and of emoji.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rollcall {

struct Term {
  std::string folded;        // Without case or accents.
  std::string_view written;  // In the text.
  bool may_go_on = false;    // In a query: it also finds longer terms that start so.

  bool finds(const Term& other) const {
    return may_go_on ? other.folded.starts_with(folded) : other.folded == folded;
  }
};

// "maxRetries" gives "maxretries" and "retries".
std::vector<Term> terms_of(std::string_view text);
// What must all be in one text for it to have the word.
std::vector<Term> terms_sought(std::string_view word);

}  // namespace rollcall
