// Carries out erasures, one at a time, and finishes any that a crash or a failing disk cut short.
//
// The seqs to erase go into a file, which is deleted once each has its log_erased. From there on
// the log itself knows that it has replaced lines, here or on a follower.
#pragma once

#include "net/engine/ageing.h"
#include "net/engine/hosts.h"
#include "net/engine/write_path.h"
#include "projections/erasure/selection.h"

namespace rollcall {

// On any thread.
Result<Selection> select_events(const Ledger& ledger, const ErasureFilter& filter);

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

  // `done` runs once the words are in no file. Refused while another is under way, and if the
  // disk lacks room for it.
  Status erase(const ErasureFilter& filter, const std::string& reason, Done done);
  // Takes up what is unfinished, and erases by age when that is due.
  void tick();
  bool is_idle() const { return !job_ && forgetting_.empty(); }
  // Why one that has begun in this host's log is not finished, if there is such.
  std::optional<Error> unfinished() const;
  // Of that, of ageing, and of the followed hosts' erasures.
  Hindrance hindrance() const;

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
  // Runs on the worker.
  using Select = std::function<Result<std::vector<Seq>>()>;
  Status begin(Select select, const std::string& reason, Done done);
  bool has_unfinished() const { return has_plan_ || ledger_.log().has_replaced_lines(); }
  void follow(Plan plan);
  void erase_next();
  void forget();
  void end(const Status& status);
  bool is_ageing_due(Duration kept_for) const;
  void erase_by_age();
  void note_outcome(const Status& status, std::optional<Error>& failure);

  const Home& home_;
  Hosts& hosts_;
  Ledger& ledger_;
  WritePath& writes_;
  Committer& committer_ = writes_.committer;
  std::unique_ptr<Job> job_;
  bool has_plan_;
  std::set<const Ledger*> forgetting_;  // Followed hosts' copies.
  // Of the last try at each.
  std::optional<Error> finishing_failure_;
  std::optional<Error> ageing_failure_;
  std::map<std::string, std::optional<Error>> followed_failures_;
  Monotonic next_try_;
  AgeingMark aged_;
  Worker worker_;
};
BOOST_DESCRIBE_STRUCT(Eraser::Plan, (), (size, root, reason, seqs))

}  // namespace rollcall
