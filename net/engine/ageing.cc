#include "net/engine/ageing.h"

#include "core/os/files.h"
#include "projections/erasure/selection.h"

namespace rollcall {
namespace {

// A line has two times if the clocks disagreed, and either may be wrong. To erase late is the
// lesser harm, so it goes by the later. Nothing if that cannot be relied on.
std::optional<Timestamp> latest_possible_date(const EventLine& event, Timestamp now) {
  const Timestamp wall = event.wall_time.value_or(event.time);
  if (wall > now) return std::nullopt;
  if (event.time > now) return wall;  // The log's time is ahead.
  // Under a clock that was far behind, `time` may have stood still since before a reboot.
  if (event.time - wall > std::chrono::days(1)) return std::nullopt;
  return std::max(event.time, wall);
}

// Events are logged in order, so all that come before an old one are old too, whatever a wrong
// clock has said of them.
Result<Seq> last_old_event(const Ledger& ledger, const AgeingQuery& query) {
  Seq last = query.mark.through;
  TRY(ledger.for_each({last.next(), query.size}, [&](const EventLine& event) {
    const std::optional<Timestamp> date = latest_possible_date(event, query.now);
    if (!date) return true;
    if (*date < query.until) last = event.seq;
    // A date from a clock that had jumped ahead says nothing of the events that follow.
    return *date < query.until || *date > event.time;
  }));
  return last;
}

bool may_have_aged(const DatedSpans::Span& span, const AgeingQuery& query) {
  const bool was_seen = span.last <= query.mark.size && span.latest < query.mark.until;
  return span.earliest < query.until && !was_seen;
}

}  // namespace

AgeingMark read_ageing_mark(const std::filesystem::path& file, const Ledger& ledger) {
  auto mark = decode<AgeingMark>(read_trimmed(file));
  if (mark.size > ledger.log().last()) return {};
  const Result<std::string> root = ledger.root_at(mark.size);
  return root && root.value() == mark.root ? mark : AgeingMark();
}

Result<AgedEvents> select_aged(const Ledger& ledger, const AgeingQuery& query) {
  AgedEvents aged{.mark = query.mark};
  const auto has_room = [&] { return aged.seqs.size() < query.most; };
  const Seq last_old = TRY(last_old_event(ledger, query));
  TRY(ledger.for_each({query.mark.through.next(), last_old}, [&](const EventLine& event) {
    if (has_words_left(event)) aged.seqs.push_back(event.seq);
    aged.mark.through = event.seq;
    return has_room();
  }));
  for (const DatedSpans::Span& span : query.imported.spans) {
    if (!has_room() || !may_have_aged(span, query)) continue;
    const Range later{std::max(span.first, last_old.next()), span.last};
    TRY(ledger.for_each(later, [&](const EventLine& event) {
      const bool is_old = event.imported() && !event.erased && Event(event).moment() < query.until;
      if (is_old && has_words_left(event)) aged.seqs.push_back(event.seq);
      return has_room();
    }));
  }
  // With more to come, the imported events are all looked at again.
  aged.mark.until = has_room() ? query.until : Timestamp();
  aged.mark.size = query.size;
  aged.mark.root = TRY(ledger.root_at(query.size));
  return aged;
}

}  // namespace rollcall
