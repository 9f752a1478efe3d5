#pragma once

#include "core/os/clock.h"
#include "core/redaction/redactor.h"
#include "net/engine/ledger.h"

namespace rollcall {

// For any thread. It may take long, or hang.
using FindTerminals =
    std::function<std::vector<TerminalCandidate>(const TerminalSearch&, const Redactor&)>;

// Everything that reaches the service from outside the log. Tests replace it.
struct Dependencies {
  const Clock& clock;
  Post post;
  std::function<std::string()> entropy;
  LivenessOf liveness;
  FindTerminals find_terminals;  // Null where none can be found.
  const Medium* medium = nullptr;
  uint64_t snapshot_interval = Ledger::Options().snapshot_interval;
  User user;
};

}  // namespace rollcall
