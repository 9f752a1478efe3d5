#pragma once

#include "core/audit/signed_head.h"
#include "core/base/deadline.h"
#include "net/engine/hosts.h"
#include "net/fleet/batch.h"
#include "net/fleet/link.h"

namespace rollcall {

// Copies this daemon's log to its stream, on a thread of its own that no write ever waits for.
// One batch is in flight at a time, conditional on the stream's last position, and after any doubt
// the two tails are compared: so each event arrives once, however long an outage lasts.
//
// It ships only as far as the head mark, since each batch is signed. It waits for the mark's own
// pace, because moving the mark takes the writer's time.
//
// Nothing can be deleted from a stream. So after an erasure, once the stream has it, the whole log
// is shipped to a new one, and the old one is dropped.
class Shipper {
 public:
  Shipper(Hosts& hosts, const SigningKey& key, Post post);

 private:
  void run(const std::stop_token& stop);
  // True if there is more to ship at once.
  Result<bool> step();
  Status choose_stream(JetStream& nats);
  Status replace_stream(JetStream& nats);
  Status compare_tails(JetStream& nats);
  Result<Seq> find_shipped(JetStream& nats, const StreamState& stream) const;
  Status ship_batch(JetStream& nats, Seq most);
  Status send_beacon(JetStream& nats, Seq size);
  Batch batch_header() const;
  void publish_status(const Status& outcome);

  Hosts& hosts_;  // Only its config may be read on this thread.
  const SigningKey& key_;
  const Post post_;
  const Log& log_;
  std::string stream_;    // Empty until it has been looked for.
  Seq erasure_;           // The last one whose words were never shipped to it.
  std::string replaced_;  // The stream to drop once this one has caught up.
  Link link_;
  Seq shipped_;
  uint64_t position_ = 0;
  bool forked_ = false;
  Deadline next_comparison_;
  Deadline next_beacon_;
  std::string last_complaint_;
  std::jthread thread_;
};

}  // namespace rollcall
