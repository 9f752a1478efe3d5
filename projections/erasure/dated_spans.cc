#include "projections/erasure/dated_spans.h"

namespace rollcall {

void DatedSpans::add(Seq seq, Timestamp time) {
  constexpr uint64_t kSeqsInSpan = 1024;
  if (spans.empty() || seq.value - spans.back().first.value >= kSeqsInSpan)
    spans.push_back({seq, seq, time, time});
  Span& span = spans.back();
  span.last = seq;
  span.earliest = std::min(span.earliest, time);
  span.latest = std::max(span.latest, time);
}

}  // namespace rollcall
