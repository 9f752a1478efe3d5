// Holds the events of an export against its time stamps: how long did each wait for its first?
#pragma once

#include <map>
#include <set>

#include "core/audit/merkle.h"
#include "core/audit/signed_head.h"
#include "core/audit/time_stamp.h"
#include "core/audit/verdict.h"

namespace rollcall {

struct Stamp {
  std::string head;
  std::string token;
  merkle::Proof consistency;  // That the export's head extends this one.
};

class StampCheck {
 public:
  // `head` is the export's, and has been checked.
  static Result<StampCheck> begin(Head head, std::string_view authorities_in_pem);

  // All the stamps come first, and one of them must be of the export's own head. An earlier head's
  // signature does not matter, so those from before a restore still count.
  Status add(const Stamp& stamp);
  // Then each event of the window.
  void note(Seq seq, Timestamp time);
  StampVerdict finish(std::chrono::seconds every);

 private:
  Head head_;
  StampAuthorities authorities_;
  // By the size of a head: the earliest stamp of that or of any larger one.
  std::map<uint64_t, Timestamp> fixed_;
  std::set<std::string> signers_;
  StampVerdict verdict_;
};

}  // namespace rollcall
