#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/audit/erasure.h"
#include "core/audit/withheld.h"

namespace rollcall {

// Follows consecutive lines of a log, trusting none: it checks their order, and hashes them.
class LineChain {
 public:
  explicit LineChain(merkle::Frontier start = {}) : tree_(std::move(start)) {}

  // Checks, on passing that size, that the lines so far have that head's root.
  void expect(Head earlier);
  bool met_expectation() const { return met_; }

  // Takes withheld lines from now on. Such an event has only its seq and time.
  void allow_withheld() { withheld_.emplace(); }
  const std::optional<WithheldHash>& withheld() const { return withheld_; }

  Result<EventLine> add(std::string_view line);
  const Hash& last_leaf() const { return last_leaf_; }
  merkle::Frontier& tree() { return tree_; }
  // The root proves nothing about erased lines until this is finished.
  ErasureCheck& erasures() { return erasures_; }

 private:
  Result<EventLine> read(std::string_view line, Seq due);

  merkle::Frontier tree_;
  ErasureCheck erasures_;
  std::optional<WithheldHash> withheld_;
  Hash last_leaf_{};
  Timestamp last_time_;
  std::optional<Head> expected_;
  bool met_ = false;
};

// Whether it is one of the log_* events that show where the record may be incomplete.
bool marks_a_gap(const EventLine& event);

class GapList {
 public:
  void add(const EventLine& event);
  Json to_json() const { return {{"gaps", gaps_}, {"gap_count", count_}}; }

 private:
  Json gaps_ = Json::array();
  size_t count_ = 0;
};

}  // namespace rollcall
