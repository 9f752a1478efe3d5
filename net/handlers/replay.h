#pragma once

#include <memory>

#include "core/events/filter.h"
#include "net/engine/call.h"
#include "net/engine/hosts.h"

namespace rollcall {

// A query's place in a log. It holds no iterator and no queue, so a reader that stalls costs
// nothing, and a live one can neither skip an event nor see one twice.
class Replay {
 public:
  struct Page {
    std::string text;  // NDJSON, or server-sent events if live. It may be empty.
    bool finished = false;
    bool caught_up = false;  // Live, and there is nothing more until the log grows.
  };

  // On the state's thread.
  static Result<std::shared_ptr<Replay>> open(const Hosts& hosts, EventQuery query, Timestamp now,
                                              bool live);

  const Ledger& ledger() const { return *ledger_; }
  bool is_live() const { return live_; }
  // Whether a live replay has events to look at.
  bool is_behind() const { return range_.first <= ledger_->log().last(); }

  // On any one thread at a time. The work and the size of a page are bounded.
  Result<Page> next_page(Timestamp now);
  // Every remaining event. For folds, which keep less than they read.
  Status for_each(const std::function<void(const EventLine&)>& visit);

 private:
  Status seek();
  // Moves on to the next stretch, and gives as much of it as the log has.
  Range next_part();
  void pass(Seq seq);
  void add_line(Page& page, Seq seq, std::string_view line) const;

  std::shared_ptr<const Ledger> ledger_;
  EventFilter filter_;
  Range range_;                                // What is left.
  std::vector<history::SeqRange> seq_ranges_;  // Its parts that are worth reading, the next last.
  uint64_t wanted_ = UINT64_MAX;
  bool live_ = false;
  bool sought_ = false;
};

// For callers that cannot stream: the whole result at once, which `limit` must bound.
Status handle_query(const Hosts& hosts, Worker& reader, const EventQuery& query, const Call& call);

}  // namespace rollcall
