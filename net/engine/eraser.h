// Carries out erasures, one at a time, and finishes any that a crash or a failing disk cut short.
//
// The seqs to erase go into a file, which is deleted once each has its log_erased. From there on
// the log itself knows that it has replaced lines, here or on a follower.
#pragma once

#include "net/engine/hosts.h"
#include "net/engine/write_path.h"
#include "projections/erasure/selection.h"

namespace rollcall {

// On any thread. It stops at `most` events.
Result<Selection> select_events(const Ledger& ledger, const ErasureFilter& filter,
                                size_t most = SIZE_MAX);

class Eraser {
 public:
  struct Outcome {
    Selection selection;
    uint64_t erased = 0;
    std::optional<Seq> seq;  // Of the last log_erased.
  };
  using Done = std::function<void(Result<Outcome>)>;

  Eraser(const Home& home, Hosts& hosts, WritePath& writes, Post post);
  ~Eraser() { ledger_.log().stop_purging(); }

  // `done` runs once the words are in no file. Refused while another is under way.
  Status erase(const ErasureFilter& filter, const std::string& reason, Done done,
               size_t most = SIZE_MAX);
  // Takes up what is unfinished, and erases by age when that is due.
  void tick();
  bool is_idle() const { return !job_ && forgetting_.empty(); }

  struct Plan {
    Seq size;  // With `root`, the history that the seqs are of.
    std::string root;
    std::string reason;
    std::vector<Seq> seqs;
  };

 private:
  struct Job {
    Done done;
    Outcome outcome{Selection({})};
    Plan plan;
    size_t next = 0;  // In the plan's seqs.
  };

  template <class Work, class Then>
  void step(Work work, Then then);
  void follow(Plan plan);
  void erase_next();
  void forget();
  void end(const Status& status);
  void erase_by_age();
  void note_failure(const Status& status);

  const Home& home_;
  Hosts& hosts_;
  Ledger& ledger_;
  WritePath& writes_;
  Committer& committer_ = writes_.committer;
  std::unique_ptr<Job> job_;
  bool has_plan_;
  std::set<const Ledger*> forgetting_;  // Followed hosts' copies.
  Monotonic next_try_;
  Timestamp next_aging_;
  Worker worker_;
};
BOOST_DESCRIBE_STRUCT(Eraser::Plan, (), (size, root, reason, seqs))

}  // namespace rollcall
