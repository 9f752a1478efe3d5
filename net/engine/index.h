// Keeps a ledger's history index in step with its log. The log stays the only truth: an index that
// is missing, damaged, of another log or older than an erasure is deleted, and built anew.
//
// For any thread but the state's, since every call may wait for the disk.
#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "core/base/deadline.h"
#include "eventlog/log.h"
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

  // 0 until it is opened. This one call waits for nothing.
  Seq reached() const { return reached_; }

  // Takes in the next few thousand events. It does nothing while an erasure is under way.
  Status step();
  // Runs `use` once the index has reached `head`, and again if it proves to be damaged. If that
  // takes too long, the error has the details "indexed" and "total".
  Status read(Seq head, Deadline deadline, const Use& use);
  Status write(const Use& use);
  // The parts of the range that may hold what the filter wants. It never waits for the index.
  std::vector<history::SeqRange> sift(const EventFilter& filter, history::SeqRange whole);
  Status discard();

 private:
  void open();
  Status take_next();
  Status remove_files();
  Status use_files(const Use& use);
  Error broken(const sql::Failure& failure);

  const Ledger& ledger_;
  const std::filesystem::path folder_;
  std::mutex writing_;
  std::shared_mutex files_;  // Shared by readers. It is taken after `writing_`.
  std::unique_ptr<history::Indexer> indexer_;
  std::atomic<Seq> reached_;
  std::atomic<Seq> sieved_;
  std::atomic<Seq> erasure_;
};

}  // namespace rollcall
