// Secrets are removed before anything is stored, since nobody may notice them afterwards.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/json/json.h"

namespace rollcall {

inline constexpr std::string_view kRedacted = "[REDACTED]";

// Takes time in proportion to the text. For any thread.
class Redactor {
 public:
  // The built-in rules, and the user's own RE2 patterns, whose whole match is removed.
  static Result<Redactor> create(std::span<const std::string> user_patterns);

  // With `max_chars`, also cuts the text short. Secrets are found before the cut is made, so one
  // that straddles it goes whole.
  std::string redact(std::string_view text, size_t max_chars = SIZE_MAX) const;
  // If so, `redact` would change nothing.
  bool is_clean(std::string_view text) const;
  // Every string and key, and whatever is under a secret's name.
  void redact_json(Json& value) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

// The URL with no user name and no password.
std::string without_credentials(std::string url);

}  // namespace rollcall
