// What the log had of a conversation when its import began, given out to each piece of the
// transcript by time.
#pragma once

#include "net/engine/ledger.h"
#include "projections/erasure/dated_spans.h"

namespace rollcall {

class RecordedEvents {
 public:
  using Look = std::function<void(const Event&)>;
  using Claim = std::function<bool(const Event&)>;

  explicit RecordedEvents(const Ledger& ledger) : ledger_(ledger), head_(ledger.log().last()) {}

  // The times of the piece's first and last entries. `is_last` if no piece follows.
  void begin_piece(Timestamp earliest, Timestamp latest, bool is_last);
  // Calls `claim` for each of the instance's events that may be of this piece, in order. One for
  // which it gives true is not offered again. The first time, `look` gets all its events too.
  Status offer(const InstanceId& id, const Look& look, const Claim& claim);

 private:
  void offer_event(const Event& event, const Claim& claim);

  const Ledger& ledger_;
  const Seq head_;
  std::optional<Timestamp> covered_until_;  // By the pieces so far.
  history::Window window_;
  bool is_last_ = false;
  std::map<InstanceId, DatedSpans> spans_;
  std::vector<bool> claimed_;  // By seq.
};

}  // namespace rollcall
