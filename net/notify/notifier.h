#pragma once

#include "core/home/home.h"
#include "net/engine/hosts.h"
#include "net/engine/measurements.h"
#include "net/notify/display.h"

namespace rollcall {

// Tells a person that an agent needs them or is lost, or that a plan's limit is near. It goes by
// when each change happened and how far it has told, which it keeps in the home, so no change is
// told twice.
class Notifier {
 public:
  Notifier(const Home& home, const Hosts& hosts, Measurements& measured, Post post);

  void tick();

  // The time of the latest change that was told, by reason.
  using Told = std::map<std::string, Timestamp>;

 private:
  struct Running {
    int pid = 0;
    Monotonic started;
  };

  void tell_of(const std::string& reason);
  void tell(const Occasion& occasion);
  void reap();

  const Path file_;
  const Hosts& hosts_;
  Measurements& measured_;
  Told told_;
  std::vector<Running> running_;
  int showing_ = 0;
  Worker worker_;
};

}  // namespace rollcall
