// Group commit. Events are stamped and queued on the state's thread; one writer syncs a batch at a
// time; then they are applied and acknowledged, in order.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "core/home/home.h"
#include "core/os/clock.h"
#include "net/engine/clock_watch.h"
#include "net/engine/ledger.h"
#include "net/engine/measurements.h"
#include "net/engine/worker.h"
#include "net/privacy/privacy_gate.h"

namespace rollcall {

struct Commit {
  PassedDrafts drafts;
  size_t main = 0;
  std::string request_id;  // As in EventLine. Stored on the main draft.
  std::string request_hash;
  bool in_new_millisecond = false;  // Later than every event before it, not just no earlier.
};

class Committer {
 public:
  // Gets the main event's seq. It runs once the events are synced and applied, and before any later
  // ones are applied, so the state it sees is the one that they made.
  using Synced = std::function<void(Result<Seq>)>;

  enum class ClockView { kAgrees, kBehind, kJumped };

  Committer(Ledger& ledger, const Home& home, const Clock& clock, Post post);

  // The synced state plus the events on their way: what a decision must be made against.
  const Registry& ahead() const { return ahead_; }
  Seq last_queued() const { return last_queued_; }
  bool knows_request(const std::string& request_id) const;

  // The `time` that an event would get now: the wall clock's, unless that is behind the log or has
  // only just jumped ahead.
  Timestamp log_time() const { return stamp().time; }
  // The date that such an event would be shown with.
  Timestamp now() const;
  // What a file dates later than this is misdated. With a clock that is behind, nothing is.
  Timestamp latest_believable_date() const;
  ClockView clock_view() const { return stamp().view; }
  // Whether words that are kept for so long may be erased by the present date. That cannot be
  // undone, so the clock must have been steady for a while, since the start and any step.
  bool is_clock_trusted(Duration kept_for) const;
  // Older words may be left out of the log. It errs on the side of keeping them.
  Timestamp words_are_kept_from(Duration kept_for) const;
  // Believes the wall clock's present reading, however far ahead of the log it is.
  void accept_clock();

  // With no drafts it only waits for what is queued, as a refusal or a no-op must: that may rest on
  // an event that a crash could still take back.
  void commit(Commit commit, Synced synced = [](const Result<Seq>&) {});

  // Why writes are refused at present, if they are.
  Status admits() const;
  bool has_failed() const { return failed_; }
  bool disk_is_full() const { return disk_full_; }
  bool is_overloaded() const;
  // Whether callers are writing thousands of events a second. Work in the background then rests for
  // kRestInRush times as long as it runs, to leave them the processors.
  bool is_rushed() const { return clock_.steady() < rushed_until_; }
  static constexpr int kRestInRush = 9;
  // When the writer last finished a job.
  std::optional<Monotonic> writer_seen() const { return writer_seen_; }
  const CommitMeasurements& measurements() const { return measurements_; }

  // Looks at the disk and the clock, moves the head mark, and reopens a log that has failed.
  void tick();
  // Moves the head mark now, and gives a seq that it covers. What is signed must be marked first,
  // or a cut write-ahead log could lead the same key to sign another history.
  void mark(Synced marked);

  // Makes `ahead` anew from the ledger's registry.
  void rebase();

  Task on_queued;                                            // After each commit that added events.
  Task on_synced;                                            // After each batch.
  std::vector<std::function<void(const Event&)>> listeners;  // Each event, once it is applied.

 private:
  struct Stamp {
    Timestamp time;
    Timestamp wall;
    ClockView view;
  };

  struct Waiter {
    size_t lines_before;  // How many of the batch's lines precede its reply.
    Seq seq;
    Synced synced;
  };

  struct Batch {
    std::vector<std::string> lines;
    std::vector<Event> events;  // With views into `lines`.
    std::vector<Waiter> waiters;
    size_t bytes = 0;
    Stopwatch waiting;
    double sync_seconds = 0;
  };

  Stamp stamp() const;
  std::string_view salt_for(const Draft& draft);
  Status queue(Commit& commit);
  void write_next();
  void finish(Batch& batch, const Status& written);
  void abandon(Batch& batch, const Error& cause);
  void rewind();
  void note_pace(const Batch& batch);
  void check_disk();

  Ledger& ledger_;
  const Clock& clock_;
  const Post post_;
  ClockWatch clock_watch_;

  Registry ahead_;
  std::unordered_set<std::string> queued_requests_;
  Seq last_queued_;
  Timestamp last_time_;
  Batch open_;
  std::weak_ptr<Batch> writing_;
  bool busy_ = false;  // A batch is about to be written, being written, or being answered.
  bool failed_ = false;
  bool ended_ = false;  // log_stopped is queued, and nothing may follow it.
  bool disk_full_ = false;
  bool tending_ = false;  // The writer has a mark or a reopen to do.
  std::string salts_;     // Drawn many at a time.
  size_t salts_used_ = 0;
  size_t bytes_since_disk_check_ = 0;
  Monotonic counted_since_;
  size_t counted_ = 0;
  Monotonic rushed_until_;
  std::optional<Monotonic> writer_seen_;
  CommitMeasurements measurements_;
  Worker writer_;
};

}  // namespace rollcall
