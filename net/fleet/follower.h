#pragma once

#include <map>

#include "core/audit/signed_head.h"
#include "core/base/deadline.h"
#include "net/engine/hosts.h"
#include "net/engine/routes.h"
#include "net/fleet/copies.h"
#include "net/fleet/link.h"

namespace rollcall {

// Keeps verified copies of the other hosts' logs, on a thread of its own. The copies that it has
// are served even when it is not following.
class Follower {
 public:
  Follower(const Home& home, const SigningKey& own_key, Hosts& hosts, Routes& routes,
           Workers& workers, bool following);

 private:
  struct Host {
    Pin pin;
    std::unique_ptr<Copy> copy;  // Null until it is opened, and if it cannot be.
    bool awaits_opening = true;
    std::optional<Error> trouble;
    std::optional<Pin> claimant;  // A later origin under the same name.
    bool due = true;
    std::string last_reported;
  };

  void run(const std::stop_token& stop, bool following);
  Status step();
  Status discover(JetStream& nats);
  void forget_all_but(const std::vector<StreamState>& streams);
  void consider(const Pin& pin);
  void adopt(const Pin& pin);
  bool open_copies();
  void open_copy(Host& host);
  void hear(const std::string& beacon);
  Host* host_with(const std::string& key);
  bool is_introduced(const std::string& key) const;
  void publish(Host& host);
  bool release_readers(Host& host);
  Result<std::string> accept_claimant(const std::string& name);

  const Home& home_;
  const std::string own_key_;
  const Post post_;
  Hosts& known_;  // Only its config may be read on this thread.
  Worker& chores_;
  Link link_;
  std::map<std::string, Host> hosts_;  // By name, with its case folded.
  // By stream: whose it is, or nothing if it has messages and none says.
  std::map<std::string, std::optional<Pin>> introduced_;
  Deadline next_discovery_;
  std::mutex mutex_;  // Held for each step, and by the one request that changes the above.
  std::jthread thread_;
  Worker requests_;  // Its own, so that no job outlives it.
};

}  // namespace rollcall
