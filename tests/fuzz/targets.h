#pragma once

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "core/base/time.h"
#include "core/json/json.h"

namespace rollcall::fuzz {

struct Target {
  std::vector<std::string> seeds;  // Valid inputs, to mutate.
  std::function<void(std::string_view)> run;
};

Target times();
Target heads();
Target event_lines();
Target exports();
Target transcripts();
Target messages();
Target arguments();

inline constexpr Timestamp kNow{std::chrono::seconds(1'772'442'000)};

// An abort is how libFuzzer learns of a finding.
inline void insist(bool holds, std::string_view rule) {
  if (holds) return;
  fmt::print(stderr, "Broken rule: {}\n", rule);
  std::abort();
}

// Whatever was sent, the refusal must be fit to send back.
inline void check_refusal(const Error& error) {
  insist(error.code != Code::kInternal && !error.message.empty(), "a refusal names its cause");
  insist(Json::accept(dump(error.to_json())), "a refusal is JSON");
}

}  // namespace rollcall::fuzz
