#pragma once

#include <map>
#include <set>

#include "net/client/http_client.h"
#include "net/fleet/copies.h"
#include "net/fleet/link.h"
#include "net/service/service.h"

namespace rollcall {

// Keeps verified copies of the other hosts' logs, on a thread of its own. The copies that it has
// are served even when it is not following.
class Follower {
 public:
  Follower(Service& service, bool following);

 private:
  struct Host {
    Pin pin;
    std::unique_ptr<Copy> copy;  // Null if it cannot be opened.
    std::optional<Error> trouble;
    std::optional<Pin> claimant;  // A later origin under the same name.
    bool due = true;
    std::string last_reported;
  };

  void run(const std::stop_token& stop);
  Status step();
  Status discover(JetStream& nats);
  void consider(const Pin& pin);
  void adopt(const Pin& pin);
  void hear(const std::string& beacon);
  void publish(Host& host);
  Result<std::string> accept_claimant(const std::string& name);

  Context& context_;
  Link link_;
  std::map<std::string, Host> hosts_;  // By name, with its case folded.
  std::set<std::string> introduced_;
  Deadline next_discovery_;
  std::mutex mutex_;  // Held for each step, and by the one request that changes the above.
  std::jthread thread_;
};

}  // namespace rollcall
