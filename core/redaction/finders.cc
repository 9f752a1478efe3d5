#include "core/redaction/finders.h"

namespace rollcall::redaction {
namespace {

constexpr std::array kFinders = {find_token,      find_private_key, find_in_url,
                                 find_in_command, find_assigned,    find_in_login_call,
                                 find_in_sentence};

Term term_at(Text text, size_t begin) {
  const Text run = leading(text.substr(begin), kTerm);
  // The letter of an escape such as \n is no part of the word.
  const bool is_escaped =
      run.size() > 1 && char_at(text, begin - 1) == '\\' && is_in(run[0], "nt") && !kLower(run[1]);
  const Text word = drop(run, is_escaped ? 1 : 0);
  return {text.substr(0, begin + run.size() - word.size()), word, text.substr(begin + run.size()),
          secrecy_of(word)};
}

}  // namespace

std::vector<Text> find_secrets(Text text) {
  Findings found;
  std::array<const char*, kFinders.size()> resume_at{};
  resume_at.fill(text.data());
  for (size_t at = 0; at < text.size(); ++at) {
    if (!kTerm(text[at])) continue;
    const Term term = term_at(text, at);
    for (size_t i = 0; i < kFinders.size(); ++i) {
      if (term.word.data() < resume_at[i]) continue;
      const size_t known = found.secrets.size();
      kFinders[i](term, found);
      if (kFinders[i] == find_in_command) continue;
      for (size_t k = known; k < found.secrets.size(); ++k)
        resume_at[i] = std::max(resume_at[i], std::to_address(found.secrets[k].end()));
    }
    at = text.size() - term.after.size();
  }
  return std::move(found.secrets);
}

}  // namespace rollcall::redaction
