#include "core/audit/line_chain.h"

#include "core/base/text.h"
#include "core/events/event.h"

namespace rollcall {

void LineChain::expect(Head earlier) {
  met_ = earlier.size == tree_.size() && earlier.root == tree_.root();
  expected_ = std::move(earlier);
}

Result<EventLine> LineChain::read(std::string_view line, Seq due) {
  if (const std::optional<EventLine> event = EventLine::parse(line)) {
    last_leaf_ = leaf_of(*event, line);
    return *event;
  }
  if (line.ends_with('\r'))
    return flaw_at(
        due, "the line ends in CRLF: the file was converted, and must be copied byte for byte");
  const std::optional<OtherProjectLine> absent = OtherProjectLine::parse(line);
  if (!absent) return flaw_at(due, "the line is not an event as rollcall writes them");
  if (!other_projects_) return flaw_at(due, "the event is withheld, and no seal allows that");
  other_projects_->add(line);
  last_leaf_ = absent->leaf;
  return EventLine{absent->seq, absent->time};
}

Result<EventLine> LineChain::add(std::string_view line) {
  const Seq due{tree_.size() + 1};
  const EventLine event = TRY(read(line, due));
  if (event.seq != due) {
    return flaw_at(due,
                   fmt::format("found event {} instead: a line is missing, added or out of order",
                               event.seq.value));
  }
  if (event.time < last_time_)
    return flaw_at(due, "its time is earlier than that of the event before");
  last_time_ = event.time;
  if (Status bound = erasures_.add(event, line); !bound)
    return std::move(bound).error().with("erasure", true);
  tree_.add(last_leaf_);
  if (expected_ && expected_->size == due.value) {
    met_ = tree_.root() == expected_->root;
    if (!met_)
      return flaw_at(
          due,
          "the history up to here is not the one that the earlier head signed: it was changed");
  }
  return event;
}

bool marks_a_gap(const EventLine& event) {
  return event.is_about_the_log() && event.type != events::LogSealed::kType &&
         event.type != events::LogErased::kType;
}

std::string describe_gap(const EventRecord& event) {
  if (event.type == events::LogStopped::kType) return "the daemon stopped";
  if (event.type == events::LogStarted::kType)
    return json_as<events::LogStarted>(event.data).clean == true
               ? "the daemon started"
               : "the daemon started, with no clean stop before it";
  const auto gap = json_as<events::LogGap>(event.data);
  if (gap.reason != events::LogGap::kUnrecorded) return dump(event.data);
  return fmt::format("{} of {} went unrecorded, between {} and {}",
                     counted(gap.count, "conversation"), gap.harness,
                     format_time(gap.since.value_or(event.time)),
                     format_time(gap.until.value_or(event.time)));
}

void GapList::add(const EventLine& event) {
  constexpr size_t kGapsListed = 1000;
  // The first start has nothing before it.
  if (!marks_a_gap(event) || (event.seq == Seq{1} && event.type == events::LogStarted::kType))
    return;
  if (++count_ <= kGapsListed) gaps_.push_back(record_of(event.to_line()));
}

void GapList::add_to(AuditVerdict& verdict) const {
  verdict.gaps = gaps_;
  verdict.gap_count = count_;
}

}  // namespace rollcall
