// Has an outside authority date the log's head: now and then, and for each export. It has a thread
// of its own, so no write ever waits for it.
#pragma once

#include <atomic>

#include "core/home/stamps.h"
#include "net/api/replies/audit.h"
#include "net/handlers/probes.h"
#include "net/handlers/proofs.h"

namespace rollcall {

class Stamper {
 public:
  Stamper(const Home& home, const Proofs& proofs, Probes& probes, const Post& post);
  ~Stamper() { is_stopping_ = true; }

  void tick();
  // Adds the stamps for an export of those events, or else why there are none.
  void complete(api::SealReply reply, Seq first, Seq last, bool is_own, const Respond& respond);

 private:
  // These three are for its thread. The token is in base64.
  Result<std::string> ask_authority(const std::string& head, Deadline deadline) const;
  Result<std::string> stamp_and_keep(const std::string& head, Deadline deadline) const;
  void add_earlier(api::SealReply& reply, Seq first, Seq last) const;

  void note_outcome(Seq last, const std::string& failure);

  const Stamps stamps_;
  const Proofs& proofs_;
  const StampConfig& config_;
  const Clock& clock_;
  Seq stamped_;  // By this daemon. Each begins with an event, so it has something to stamp.
  Monotonic next_try_;
  bool is_asking_ = false;
  health::Finding finding_;
  std::atomic<bool> is_stopping_ = false;
  Worker worker_;
};

}  // namespace rollcall
