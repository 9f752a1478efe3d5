// Where to look for the events of a time, among events whose times are in no order.
#pragma once

#include <vector>

#include "core/events/event.h"

namespace rollcall {

struct DatedSpans {
  // Both ends of each pair are included.
  struct Span {
    Seq first;
    Seq last;
    Timestamp earliest;
    Timestamp latest;
  };

  // In the order of their seqs.
  void add(Seq seq, Timestamp time);

  std::vector<Span> spans;
};
BOOST_DESCRIBE_STRUCT(DatedSpans::Span, (), (first, last, earliest, latest))
BOOST_DESCRIBE_STRUCT(DatedSpans, (), (spans))

// When imported events happened. It lets ageing find them without reading the whole log.
struct ImportedDates : DatedSpans {
  void apply(const Event& event) {
    if (event.imported()) add(event.seq, event.moment());
  }
};
BOOST_DESCRIBE_STRUCT(ImportedDates, (DatedSpans), ())

}  // namespace rollcall
