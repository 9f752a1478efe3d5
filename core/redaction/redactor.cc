#include "core/redaction/redactor.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <re2/re2.h>

#include "core/base/text.h"
#include "core/redaction/finders.h"
#include "core/redaction/values.h"

namespace rollcall {
namespace {

using redaction::Secrecy;
using redaction::secrecy_of;

// How far past a cut the search goes on, for the end of a secret that starts before it.
constexpr size_t kLookaheadBytes = 64 * limits::kKiB;
// Removing a secret can change how the text around it reads, so what is left is searched again.
constexpr int kMostRereadings = 4;

RE2::Options quiet() {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(2 * limits::kMiB);
  return options;
}

bool is_within_mark(std::string_view text, size_t begin, size_t size) {
  const size_t slack = kRedacted.size() - std::min(size, kRedacted.size());
  const size_t from = begin - std::min(begin, slack);
  return size <= kRedacted.size() &&
         redaction::contains(text.substr(from, begin - from + size + slack), kRedacted);
}

void find_matches(const RE2& pattern, std::string_view text, std::vector<std::string_view>& found) {
  const re2::StringPiece input(text.data(), text.size());
  re2::StringPiece match;
  for (size_t from = 0;
       from < text.size() && pattern.Match(input, from, text.size(), RE2::UNANCHORED, &match, 1);) {
    const auto begin = static_cast<size_t>(match.data() - text.data());
    if (!match.empty() && !is_within_mark(text, begin, match.size()))
      found.push_back(text.substr(begin, match.size()));
    from = std::max(begin + match.size(), from + 1);
  }
}

// A conversation's reports repeat its folders, ids and keys, and a call's end repeats its start.
// So each thread remembers some short texts in which the built-in rules found nothing.
bool is_clean_by_built_in_rules(std::string_view text) {
  constexpr size_t kLongestRemembered = 256;
  thread_local std::vector<std::string> clean(2048);
  if (text.size() > kLongestRemembered) return redaction::find_secrets(text).empty();
  std::string& slot = clean[std::hash<std::string_view>()(text) % clean.size()];
  if (slot == text) return true;
  if (!redaction::find_secrets(text).empty()) return false;
  slot = text;
  return true;
}

// The secrets are parts of the text, and may go on past its end.
std::string with_marks(std::string_view text, std::vector<std::string_view> secrets) {
  std::ranges::sort(secrets, {}, [](std::string_view secret) { return secret.data(); });
  std::string clean;
  size_t position = 0;
  for (const std::string_view secret : secrets) {
    const auto begin = static_cast<size_t>(secret.data() - text.data());
    if (begin >= text.size()) break;
    if (begin >= position) clean.append(text.substr(position, begin - position)).append(kRedacted);
    position = std::max(position, begin + secret.size());
  }
  if (position < text.size()) clean += text.substr(position);
  return clean;
}

std::string reread(std::string text) {
  for (int i = 0; i < kMostRereadings; ++i) {
    std::string clean = with_marks(text, redaction::find_secrets(text));
    if (clean == text) break;
    text = std::move(clean);
  }
  return text;
}

bool may_be_secret(std::string_view value) {
  return !value.empty() && !redaction::is_setting(value);
}

void blank_out(Json& value, Secrecy secrecy) {
  if (value.is_structured()) {
    for (Json& inner : value) blank_out(inner, secrecy);
  } else if ((value.is_string() && may_be_secret(value.get_ref<const std::string&>())) ||
             (value.is_number() && secrecy == Secrecy::kSure)) {
    value = kRedacted;
  }
}

// As in ["--password", "..."].
bool is_secret_flag(const Json& item) {
  if (!item.is_string()) return false;
  const auto& word = item.get_ref<const std::string&>();
  return word.starts_with("--") && word.find_first_of("= ") == std::string::npos &&
         secrecy_of(word) >= Secrecy::kLikely;
}

}  // namespace

struct Redactor::Rules {
  std::deque<RE2> users;
};

Result<Redactor> Redactor::create(std::span<const std::string> user_patterns) {
  const auto rules = std::make_shared<Rules>();
  for (const std::string& pattern : user_patterns) {
    if (rules->users.emplace_back(pattern, quiet()).ok()) continue;
    // By position: the pattern may well spell out the secret.
    return invalid(
        "Pattern {} of 'redact_patterns' is not a valid RE2 expression (there is no look-around, "
        "and no back-reference)",
        rules->users.size());
  }
  Redactor redactor;
  redactor.rules_ = rules;
  return redactor;
}

std::string Redactor::redact(std::string_view text, size_t max_chars) const {
  const bool cut = max_chars < text.size() && count_chars(text) > max_chars;
  const size_t kept =
      cut ? shorten(text, max_chars).size() - std::string_view("…").size() : text.size();
  const std::string_view searched = text.substr(0, kept + kLookaheadBytes);
  std::vector<std::string_view> secrets = redaction::find_secrets(searched);
  for (const RE2& pattern : rules_->users) find_matches(pattern, searched, secrets);
  if (secrets.empty() && !cut) return std::string(text);
  return reread(with_marks(text.substr(0, kept), std::move(secrets)) + (cut ? "…" : ""));
}

bool Redactor::is_clean(std::string_view text) const {
  const auto matches = [&](const RE2& pattern) {
    return RE2::PartialMatch({text.data(), text.size()}, pattern);
  };
  return is_clean_by_built_in_rules(text) && std::ranges::none_of(rules_->users, matches);
}

void Redactor::redact_json(Json& value) const {
  if (value.is_string()) {
    if (auto& text = value.get_ref<std::string&>(); !is_clean(text)) text = redact(text);
  } else if (value.is_array()) {
    bool after_flag = false;
    for (Json& item : value) {
      const bool is_flag = is_secret_flag(item);
      if (after_flag) blank_out(item, Secrecy::kSure);
      after_flag = is_flag;
      redact_json(item);
    }
  } else if (value.is_object()) {
    if (has(value, "value") && secrecy_of(text_at(value, "name")) == Secrecy::kSure)
      blank_out(value["value"], Secrecy::kSure);
    auto& fields = value.get_ref<Json::object_t&>();
    bool has_clean_keys = true;
    for (auto& [key, inner] : fields) {
      if (const Secrecy secrecy = secrecy_of(key); secrecy >= Secrecy::kLikely)
        blank_out(inner, secrecy);
      redact_json(inner);
      has_clean_keys &= is_clean(key);
    }
    if (has_clean_keys) return;
    Json::object_t clean;
    for (auto& [key, inner] : fields) {
      // Two keys must not become one.
      const std::string name = redact(key);
      clean.emplace_back(name == key ? key : fmt::format("{} {}", name, clean.size()),
                         std::move(inner));
    }
    fields.swap(clean);
  }
}

std::string without_credentials(std::string url) {
  const size_t scheme = url.find("://");
  if (scheme == std::string::npos) return url;
  const size_t at_sign = url.rfind('@', url.find('/', scheme + 3));
  if (at_sign != std::string::npos && at_sign > scheme) url.erase(scheme + 3, at_sign - scheme - 2);
  return url;
}

}  // namespace rollcall
