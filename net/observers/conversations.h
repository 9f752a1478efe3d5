#pragma once

#include <map>

#include "core/harness/observation.h"
#include "core/os/followed_file.h"
#include "net/engine/writer.h"

namespace rollcall {

// Finds what hooks do not tell: an approval, an interruption, a title. It reads a harness's own
// files and looks at its processes, once a second while an agent is busy, and otherwise only when
// the agent has just been heard from.
class ConversationObserver {
 public:
  ConversationObserver(Writer& writer, const Surroundings& surroundings, Measurements& measured)
      : writer_(writer),
        clock_(surroundings.clock),
        measured_(measured),
        worker_("conversations", Worker::Priority::kLow, surroundings.post) {}

  void tick();

  struct Watch {
    Instance instance;  // As it was at the last look.
    Process runner;     // What runs its commands.
    int looks_left = 0;
    FollowedFile transcript;
    FollowedFile summary;
    Observation seen;
    uint64_t unread = 0;
  };

 private:
  void record(std::vector<Watch>& looked);

  Writer& writer_;
  const Clock& clock_;
  Measurements& measured_;
  std::map<InstanceId, Watch> watches_;
  Monotonic next_look_;
  bool looking_ = false;
  Worker worker_;
};

}  // namespace rollcall
