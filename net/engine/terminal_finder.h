// Looks for conversations' terminals away from the state's thread. Each search has a thread of its
// own, so that a folder that hangs holds up only the one search, and that for a moment.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "net/engine/dependencies.h"

namespace rollcall {

class TerminalFinder {
 public:
  using Found = std::function<void(std::vector<TerminalCandidate>)>;

  TerminalFinder(const Dependencies& dependencies, Redactor redactor);
  TerminalFinder(const TerminalFinder&) = delete;
  ~TerminalFinder();

  bool can_find() const { return static_cast<bool>(dependencies_.find_terminals); }
  // `found` runs later, on the state's thread. It gets none if the search takes too long.
  void find(const TerminalSearch& search, Found found);
  void tick();

 private:
  // What a thread that outlives this may still use.
  struct Outbox {
    std::mutex mutex;
    Post post;  // Null once this has gone.
  };
  struct Search {
    Monotonic begun;
    Found found;
  };

  void answer(uint64_t number, std::vector<TerminalCandidate> candidates);

  const Dependencies& dependencies_;
  const Redactor redactor_;
  const std::shared_ptr<Outbox> outbox_ = std::make_shared<Outbox>();
  std::map<uint64_t, Search> searches_;
  uint64_t last_number_ = 0;
  size_t threads_ = 0;
};

}  // namespace rollcall
