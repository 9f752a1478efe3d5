// Tells which stretches of a log cannot hold what a filter wants, so that a scan can skip them.
//
// Each block of events has a Bloom filter of their types, projects and file names, and of every
// four letters in a row in their data. The filters of 64 blocks lie side by side, a bit for each,
// so one read tests them all. It may let through a block that has nothing, and never holds one
// back.
#pragma once

#include "core/events/filter.h"
#include "projections/history/sql.h"

namespace rollcall::history {

inline constexpr uint64_t kBlockEvents = 256;

class SieveWriter {
 public:
  explicit SieveWriter(sql::Database& database) : database_(database) {}

  // In order.
  void add(const EventLine& event, const std::string& project);
  // Forgets the block that has this event, so that its events can be added anew.
  void clear_block_of(Seq seq);
  void save();

 private:
  // Gives its block's bit.
  uint64_t load_segment_of(Seq seq);

  sql::Database& database_;
  std::optional<uint64_t> segment_;
  std::vector<uint64_t> blocks_;  // For each bucket, the blocks of the segment that have it.
};

// Both ends included.
struct SeqRange {
  Seq first;
  Seq last;
};

bool can_sift(const EventFilter& filter);
// The parts of `whole` that are worth scanning, in order. All that is past `sieved` is.
std::vector<SeqRange> sift(sql::Database& database, const EventFilter& filter, SeqRange whole,
                           Seq sieved);

}  // namespace rollcall::history
