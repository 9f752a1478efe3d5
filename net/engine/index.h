// Keeps a ledger's history index in step with its log. The log stays the only truth: an index that
// is missing, damaged or of another log is deleted, and built anew. Any other failure, such as a
// lock or a lack of room, leaves it as it is, to be tried again.
//
// For any thread but the state's, since every call may wait for the disk.
#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "core/base/deadline.h"
#include "eventlog/log.h"
#include "net/engine/hindrance.h"
#include "projections/history/indexer.h"
#include "projections/history/sieve.h"

namespace rollcall {

class Ledger;

// For the `use` of Index::read: a failure ends that, and is what it gives.
void or_give_up(const Status& status);

class Index {
 public:
  using Use = std::function<void(const history::IndexReader&)>;

  Index(const Ledger& ledger, std::filesystem::path folder)
      : ledger_(ledger), folder_(std::move(folder)) {}

  // These two wait for nothing.
  Seq reached() const { return reached_; }  // 0 until it is opened.
  Hindrance hindrance() const { return hindrance_; }

  // Takes in the next few thousand events.
  Status step();
  // Runs `use` once the index has reached `head`, and again if it proves to be damaged. If that
  // takes too long, the error has the details "indexed" and "total". It may show words whose
  // erasure is still under way.
  Status read(Seq head, Deadline deadline, const Use& use);
  Status write(const Use& use);
  // The parts of the range that may hold what the filter wants. It never waits for the index.
  std::vector<history::SeqRange> sift(const EventFilter& filter, history::SeqRange whole);
  // Gets all that the log has erased out of the files, in steps between which others have a turn.
  Status forget_erased();
  Status discard();

 private:
  // These need `writing_`.
  template <class Change>
  Status change(Change make);
  void open();
  void begin();
  Status take_next();
  Result<size_t> note_erased_by(const Event& event);
  Status redo_outdated();
  Status add_to_sieve(history::SieveWriter& sieve, history::SeqRange seqs);
  void publish_position();
  Status remove_files();
  Error handle(const sql::Failure& failure);

  Result<bool> forget_some(Seq erasure);
  Status use_files(const Use& use);
  void note_hindrance(Hindrance hindrance, std::string_view message);

  const Ledger& ledger_;
  const std::filesystem::path folder_;
  std::mutex writing_;
  std::shared_mutex files_;  // Shared by readers. It is taken after `writing_`.
  std::unique_ptr<history::Indexer> indexer_;
  uint64_t bytes_wanted_ = 0;  // Before the next try, if the last lacked room.
  std::atomic<Seq> reached_;
  std::atomic<Seq> sieved_;
  std::atomic<Seq> forgotten_;  // It has nothing that a log_erased up to here has taken.
  std::atomic<Hindrance> hindrance_ = Hindrance::kNone;
};

}  // namespace rollcall
