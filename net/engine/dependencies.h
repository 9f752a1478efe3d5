#pragma once

#include "core/os/clock.h"
#include "core/redaction/redactor.h"
#include "net/engine/ledger.h"

namespace rollcall {

// Everything that reaches the service from outside the log. Tests replace it.
struct Dependencies {
  const Clock& clock;
  Post post;
  std::function<std::string()> entropy;
  LivenessOf liveness;
  std::function<std::vector<TerminalCandidate>(const TerminalSearch&, const Redactor&)>
      terminal_candidates =
          [](const TerminalSearch&, const Redactor&) { return std::vector<TerminalCandidate>(); };
  const Medium* medium = nullptr;
  uint64_t snapshot_interval = Ledger::Options().snapshot_interval;
};

}  // namespace rollcall
