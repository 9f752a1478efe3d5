// Answers from the history index, on a thread of its own, which also keeps the indexes up to date.
#pragma once

#include "net/api/operations/history.h"
#include "net/engine/call.h"
#include "net/engine/committer.h"
#include "net/engine/hosts.h"

namespace rollcall {

class HistoryQueries {
 public:
  HistoryQueries(const Hosts& hosts, const Committer& committer, Post post)
      : hosts_(hosts),
        committer_(committer),
        worker_("history", Worker::Priority::kLow, std::move(post)) {}

  // Lets a few events gather first, since a query takes in the rest in no time.
  void tick();

  Status search(const api::SearchRequest& request, const Call& call);
  Status usage(const api::UsageRequest& request, const Call& call);
  Status blame(const api::BlameRequest& request, const Call& call);
  Status recap(const api::HistoryRequest& request, const Call& call);

  // Gives the one archived conversation with these words in its title, or not_found, or
  // `ambiguous`.
  void find_archived(const std::string& words, const api::HistoryRequest& where, Timestamp now,
                     std::function<void(Result<InstanceId>)> found);

 private:
  struct Source {
    std::string host;
    std::shared_ptr<Ledger> ledger;
    Seq head;
  };
  using Sources = std::vector<Source>;

  Result<Sources> sources(const std::string& host) const;
  // Calls `read` for each, and gives what those gave.
  template <class Read>
  static auto gather(const Sources& sources, Read read);

  const Hosts& hosts_;
  const Committer& committer_;
  Monotonic rested_;
  bool stepping_ = false;
  Monotonic next_step_;  // After a failure.
  Monotonic next_catch_up_ = hosts_.clock.steady() + std::chrono::seconds(30);
  Worker worker_;
};

}  // namespace rollcall
