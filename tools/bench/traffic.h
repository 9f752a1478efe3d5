// Makes up a heavy user's conversations, as the reports that their hooks would send.
#pragma once

#include <deque>
#include <random>

#include "core/json/json.h"

namespace rollcall::bench {

inline constexpr unsigned kBusyProjects = 20;

class Traffic {
 public:
  // Project N is the repository `folder`/project-N. With a `pid`, that is the harness's process.
  Traffic(uint64_t seed, std::string folder, int64_t pid = 0)
      : random_(seed), folder_(std::move(folder)), pid_(pid) {}

  // One conversation follows another. Each report appends one event.
  Json next();
  std::string hex(size_t digits);

 private:
  size_t below(size_t limit) { return random_() % limit; }
  size_t log_normal(double mean, double spread);
  std::string words(size_t count);
  Json tool_call();
  void add(Json report);
  void add_event(std::string_view type, Json data);
  void add_calls(size_t count);
  void add_turn();
  void add_conversation();

  std::mt19937_64 random_;
  const std::string folder_;
  const int64_t pid_;
  Json common_;
  std::deque<Json> reports_;
};

}  // namespace rollcall::bench
