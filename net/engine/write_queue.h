// Decides writes, and commits what comes of them. Nearly all go through at once. One that needs a
// terminal looked up waits for that, and so do the later reports of its conversation.
#pragma once

#include <list>

#include "net/engine/committer.h"
#include "net/engine/terminal_finder.h"
#include "projections/registry/decision.h"

namespace rollcall {

struct Written {
  InstanceId subject;
  Reply reply;
  bool retry = false;  // Its request id was known, so nothing was decided.
};

struct PendingWrite {
  // Runs once whatever the outcome rests on is synced.
  using Then = std::function<void(Result<Written>)>;

  PassedRequest passed;
  std::string request_id;  // As in EventLine.
  std::string request_hash;
  // It may be called again, if it has asked for a terminal.
  std::function<Result<Decision>(const Registry&, const World&)> decide;
  Then then;
  std::string session_id;  // Of a report.
  bool spooled = false;    // These keep their order whatever their conversations.
};

class WriteQueue {
 public:
  WriteQueue(Committer& committer, const Ledger& ledger, TerminalFinder& terminals, World world)
      : committer_(committer), ledger_(ledger), terminals_(terminals), world_(std::move(world)) {}

  // Decides and commits, unless the request id shows this to be a retry.
  void submit(PendingWrite write);
  // Runs once every write that has been submitted is synced.
  void after_sync(Committer::Synced synced);
  bool holds_spooled_reports() const;

  // For what rollcall decides by itself. It finds no terminals.
  const World& world();
  // Commits a decision, or waits for what its refusal rests on.
  void acknowledge(Commit commit, Result<Written> outcome, PendingWrite::Then then);

 private:
  struct Waiting {
    std::optional<PendingWrite> write;
    Committer::Synced synced;  // In place of a write, for after_sync.
    TerminalLookups lookups;

    bool keeps_all_in_order() const { return !write || write->spooled; }
  };
  using Place = std::list<Waiting>::iterator;

  bool is_held_up(const Waiting& one, std::list<Waiting>::const_iterator place) const;
  // False if it needs an answer first.
  bool attempt(Waiting& one);
  void look_up(Place place);
  void go_on();

  Committer& committer_;
  const Ledger& ledger_;
  TerminalFinder& terminals_;
  World world_;
  std::list<Waiting> waiting_;
};

}  // namespace rollcall
