#include "core/audit/stamp_check.h"

#include "core/base/text.h"

namespace rollcall {

Result<StampCheck> StampCheck::begin(Head head, std::string_view authorities_in_pem) {
  StampCheck check;
  check.head_ = std::move(head);
  check.authorities_ = TRY(StampAuthorities::from_pem(skip_bom(authorities_in_pem)));
  return check;
}

Status StampCheck::add(const Stamp& stamp) {
  const Head stamped = TRY(Head::claimed_in(stamp.head));
  const auto [time, authority] = TRY(authorities_.check(stamp.head, stamp.token));
  if (stamped.size > head_.size || !merkle::check_consistency(stamp.consistency, stamped.size,
                                                              stamped.root, head_.size, head_.root))
    return invalid("The log does not extend this stamped head: history was rewritten");
  ++verdict_.stamps;
  signers_.insert(authority);
  const auto larger = fixed_.lower_bound(stamped.size);
  if (larger != fixed_.end() && larger->second <= time) return ok();
  auto place = fixed_.insert_or_assign(stamped.size, time).first;
  while (place != fixed_.begin() && std::prev(place)->second > time) fixed_.erase(std::prev(place));
  return ok();
}

void StampCheck::note(Seq seq, Timestamp time) {
  verdict_.fixed_by = fixed_.lower_bound(seq.value)->second;
  const int64_t wait = std::max<int64_t>(
      std::chrono::ceil<std::chrono::seconds>(verdict_.fixed_by - time).count(), 0);
  if (verdict_.longest_wait_seq != Seq{} && wait <= verdict_.longest_wait_seconds) return;
  verdict_.longest_wait_seconds = wait;
  verdict_.longest_wait_seq = seq;
}

StampVerdict StampCheck::finish(std::chrono::seconds every) {
  // For a try that failed, and for clocks that differ a little.
  constexpr int64_t kSecondsOfGrace = 120;
  if (verdict_.longest_wait_seq == Seq{}) verdict_.fixed_by = fixed_.rbegin()->second;
  verdict_.authorities.assign(signers_.begin(), signers_.end());
  verdict_.every_seconds = every.count();
  verdict_.late = verdict_.longest_wait_seconds - kSecondsOfGrace > every.count();
  return verdict_;
}

}  // namespace rollcall
