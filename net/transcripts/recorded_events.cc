#include "net/transcripts/recorded_events.h"

namespace rollcall {

void RecordedEvents::begin_piece(Timestamp earliest, Timestamp latest, bool is_last) {
  constexpr std::chrono::minutes kHookAndRecordApart(1);
  window_ = {};
  if (covered_until_) window_.since = std::min(earliest, *covered_until_) - kHookAndRecordApart;
  if (!is_last) window_.until = latest + kHookAndRecordApart;
  covered_until_ = latest;
  is_last_ = is_last;
}

void RecordedEvents::offer_event(const Event& event, const Claim& claim) {
  const uint64_t place = event.seq.value;
  const bool is_claimed = place < claimed_.size() && claimed_[place];
  if (is_claimed || !window_.holds(event.moment()) || !claim(event) || is_last_) return;
  claimed_.resize(head_.value + 1);
  claimed_[place] = true;
}

Status RecordedEvents::offer(const InstanceId& id, const Look& look, const Claim& claim) {
  const auto [known, is_new] = spans_.try_emplace(id);
  DatedSpans& dated = known->second;
  if (is_new) {
    return ledger_.for_each({.instance_id = id}, [&](const EventLine& line) {
      const Event event(line);
      look(event);
      // Later ones may be what the pieces before have added.
      const bool is_only_piece = is_last_ && window_.since == Timestamp::min();
      if (event.seq > head_ && !is_only_piece) return true;
      dated.add(event.seq, event.moment());
      offer_event(event, claim);
      return true;
    });
  }
  for (const DatedSpans::Span& span : dated.spans) {
    if (span.latest < window_.since || span.earliest >= window_.until) continue;
    TRY(ledger_.for_each({.first = span.first, .last = span.last, .instance_id = id},
                         [&](const EventLine& line) {
                           offer_event(Event(line), claim);
                           return true;
                         }));
  }
  return ok();
}

}  // namespace rollcall
