#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/audit/erasure.h"
#include "core/audit/other_projects.h"

namespace rollcall {

// Follows consecutive lines of a log, trusting none: it checks their order, and hashes them.
class LineChain {
 public:
  explicit LineChain(merkle::Frontier start = {}) : tree_(std::move(start)) {}

  // Checks, on passing that size, that the lines so far have that head's root.
  void expect(Head earlier);
  bool met_expectation() const { return met_; }

  // Takes lines of other projects from now on. Such an event has only its seq and time.
  void allow_other_projects() { other_projects_.emplace(); }
  const std::optional<OtherProjectsHash>& other_projects() const { return other_projects_; }

  Result<EventLine> add(std::string_view line);
  const Hash& last_leaf() const { return last_leaf_; }
  Timestamp last_time() const { return last_time_; }
  merkle::Frontier& tree() { return tree_; }
  // The root proves nothing about erased lines until this is finished.
  ErasureCheck& erasures() { return erasures_; }

 private:
  Result<EventLine> read(std::string_view line, Seq due);

  merkle::Frontier tree_;
  ErasureCheck erasures_;
  std::optional<OtherProjectsHash> other_projects_;
  Hash last_leaf_{};
  Timestamp last_time_;
  std::optional<Head> expected_;
  bool met_ = false;
};

// Whether it is one of the log_* events that show where the record may be incomplete.
bool marks_a_gap(const EventLine& event);

// What such an event says, as a clause.
std::string describe_gap(const EventRecord& event);

class GapList {
 public:
  void add(const EventLine& event);
  void add_to(AuditVerdict& verdict) const;

 private:
  std::vector<EventRecord> gaps_;
  size_t count_ = 0;
};

}  // namespace rollcall
