// An erased line keeps its place in the tree by stating the leaf of the line that it replaces.
// Anyone could write such a line, so it counts only with the log_erased that lists its hash.
#pragma once

#include <map>
#include <span>

#include "core/audit/merkle.h"
#include "core/audit/signed_head.h"
#include "core/audit/verdict.h"
#include "core/events/line.h"
#include "core/events/types.h"

namespace rollcall {

// An error that says what is wrong with a history and, in the detail "seq", where.
Error flaw_at(Seq seq, std::string_view what);
// The refusal of a job that needs the log to hold still. Clients try again by themselves.
Error erased_meanwhile();

// What stands in the tree for the line.
Hash leaf_of(const EventLine& event, std::string_view line);

// The line that takes this one's place. One that is erased already changes only its `by`.
std::string erased_line(std::string_view line, Seq by);
// As a log_erased lists it.
std::string listed_hash(std::string_view erased_line);
// What to append as event `by`, to erase these lines.
events::LogErased erasure_of(std::span<const std::string> lines, Seq by, std::string reason);

// As JSON has it, with its hashes in base64.
struct WrittenProvedLine {
  std::string line;
  std::vector<std::string> inclusion;

  static constexpr std::string_view kRequired = "line inclusion";
};
BOOST_DESCRIBE_STRUCT(WrittenProvedLine, (), (line, inclusion))

struct ProvedLine {
  std::string line;
  merkle::Proof inclusion;

  static Result<ProvedLine> read(const WrittenProvedLine& written);
  WrittenProvedLine written() const;
  // Nothing unless it is in that tree. If it is erased, it is yet to be bound.
  std::optional<EventLine> under(const Head& head) const;
};

// Holds each erased line against its log_erased, which comes later.
class ErasureCheck {
 public:
  // Any line. The caller sees to it that it is in the signed tree.
  Status add(const EventLine& event, std::string_view line);
  // Then the log_erased events that were not among them.
  Status finish(std::span<const ProvedLine> binders, const Head& head);

  uint64_t lines() const { return lines_; }
  // The last log_erased that is still missing, or 0.
  Seq awaited() const { return waiting_.empty() ? Seq() : waiting_.rbegin()->first; }
  void add_to(AuditVerdict& verdict) const;

 private:
  Status settle(const EventLine& binder);

  std::map<Seq, std::vector<std::pair<Seq, Hash>>> waiting_;  // By their log_erased.
  std::map<Seq, ErasureSummary> erasures_;
  uint64_t lines_ = 0;
};

}  // namespace rollcall
