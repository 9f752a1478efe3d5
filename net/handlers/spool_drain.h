#pragma once

#include <set>
#include <string>

#include "core/home/spool.h"
#include "net/engine/write_path.h"

namespace rollcall {

// Moves spooled reports into the log, in order. A file is deleted only once its event is synced,
// and its request id makes it harmless to read one twice.
class SpoolDrain {
 public:
  SpoolDrain(const Home& home, WritePath& writes) : writes_(writes), spool_(home) {}

  // Queues a bounded number. True if none is left behind, so that a newer report may follow.
  bool drain();
  // For a request that must follow all that is spooled. Refuses while some is left behind.
  Status take_in();

 private:
  // Whether it is still as empty as the last drain found it. This takes one system call.
  bool is_unchanged() const;
  void submit(const std::string& name);

  WritePath& writes_;
  const Spool spool_;
  std::set<std::string> in_flight_;
  std::optional<int64_t> empty_since_;
};

}  // namespace rollcall
