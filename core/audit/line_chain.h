#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/audit/merkle.h"
#include "core/audit/signed_head.h"
#include "core/events/line.h"

namespace rollcall {

// An error that says what is wrong with a history and, in the detail "seq", where.
Error flaw_at(Seq seq, std::string_view what);

// Follows consecutive lines of a log, trusting none: it checks their order, and hashes them.
class LineChain {
 public:
  explicit LineChain(merkle::Frontier start = {}) : tree_(std::move(start)) {}

  // Checks, on passing that size, that the lines so far have that head's root.
  void expect(Head earlier);
  bool met_expectation() const { return met_; }

  Result<EventLine> add(std::string_view line);
  const Hash& last_leaf() const { return last_leaf_; }
  merkle::Frontier& tree() { return tree_; }

 private:
  merkle::Frontier tree_;
  Hash last_leaf_{};
  Timestamp last_time_;
  std::optional<Head> expected_;
  bool met_ = false;
};

// Collects the log_* events, which mark where the record may be incomplete.
class GapList {
 public:
  void add(const EventLine& event);
  Json to_json() const { return {{"gaps", gaps_}, {"gap_count", count_}}; }

 private:
  Json gaps_ = Json::array();
  size_t count_ = 0;
};

}  // namespace rollcall
