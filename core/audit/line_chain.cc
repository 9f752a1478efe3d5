#include "core/audit/line_chain.h"

#include "core/events/event.h"

namespace rollcall {

Error flaw_at(Seq seq, std::string_view what) {
  return invalid("At seq {}: {}", seq.value, what).with("seq", seq.value);
}

void LineChain::expect(Head earlier) {
  met_ = earlier.size == tree_.size() && earlier.root == tree_.root();
  expected_ = std::move(earlier);
}

Result<EventLine> LineChain::add(std::string_view line) {
  const Seq due{tree_.size() + 1};
  const std::optional<EventLine> event = EventLine::parse(line);
  if (!event && line.ends_with('\r'))
    return flaw_at(
        due, "the line ends in CRLF: the file was converted, and must be copied byte for byte");
  if (!event) return flaw_at(due, "the line is not an event as rollcall writes them");
  if (event->seq != due) {
    return flaw_at(due,
                   fmt::format("found event {} instead: a line is missing, added or out of order",
                               event->seq.value));
  }
  if (event->time < last_time_)
    return flaw_at(due, "its time is earlier than that of the event before");
  last_time_ = event->time;
  tree_.add(last_leaf_ = merkle::leaf_hash(line));
  if (expected_ && expected_->size == due.value) {
    met_ = tree_.root() == expected_->root;
    if (!met_)
      return flaw_at(
          due,
          "the history up to here is not the one that the earlier head signed: it was changed");
  }
  return *event;
}

void GapList::add(const EventLine& event) {
  constexpr size_t kGapsListed = 1000;
  // A seal marks an export, and the first start has nothing before it.
  if (!event.type.starts_with("log_") || event.type == events::LogSealed::kType ||
      (event.seq == Seq{1} && event.type == events::LogStarted::kType))
    return;
  if (++count_ <= kGapsListed) gaps_.push_back(parse_stored(event.to_line()));
}

}  // namespace rollcall
