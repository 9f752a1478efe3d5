#include "net/handlers/replay.h"

#include "net/handlers/instances.h"

namespace rollcall {
namespace {

constexpr size_t kPageBytes = 256 * limits::kKiB;
constexpr size_t kLivePageBytes = 32 * limits::kKiB;  // Hundreds of tails may each hold one.
constexpr size_t kEventsExaminedPerPage = 20'000;

void collect(Worker& reader, const std::shared_ptr<Replay>& replay, const std::string& text,
             const Call& call) {
  reader.answer(
      call.caller.left, [replay, now = call.now] { return replay->next_page(now); },
      [=, &reader](const Result<Replay::Page>& page) {
        if (!page) return call.respond(page.error());
        if (page.value().finished) return call.respond(text + page.value().text);
        collect(reader, replay, text + page.value().text, call);
      });
}

}  // namespace

Result<std::shared_ptr<Replay>> Replay::open(const Hosts& hosts, EventQuery query, Timestamp now,
                                             bool live) {
  const auto replay = std::make_shared<Replay>();
  const std::shared_ptr<const Ledger> ledger = replay->ledger_ = TRY(hosts.ledger_of(query.host));
  if (query.until && query.since > query.until)
    return invalid("'since' is later than 'until'; swap them").with("field", "since");
  if (!query.instance_id.empty())
    query.instance_id = TRY(resolve_id(*ledger, query.instance_id, query.project, now)).text();
  replay->filter_ =
      EventFilter(query, [ledger](const InstanceId& id) { return ledger->project_of(id); });
  replay->live_ = live;
  replay->wanted_ = query.limit.value_or(UINT64_MAX);

  const Seq head = ledger->log().last();
  Range& range = replay->range_;
  range = {query.after.next(), live ? Range().last : head, query.order == "desc",
           replay->filter_.instance_id(), !replay->filter_.wants_type(events::Heartbeat::kType)};
  if (query.before) range.last = std::min(range.last, std::max(*query.before, Seq{1}).previous());
  if (live && range.descending)
    return invalid("'order' must be asc for a live tail").with("field", "order");
  if (query.after > head) {
    return fail(Code::kLogChanged,
                "The log ends at event {}, before the cursor {}: it was restored or replaced. "
                "Start again without a cursor",
                head.value, query.after.value)
        .with("size", head.value);
  }
  return replay;
}

Status Replay::seek() {
  if (sought_) return ok();
  sought_ = true;
  const Log& log = ledger_->log();
  if (filter_.since()) range_.first = std::max(range_.first, TRY(log.seek(*filter_.since())));
  if (filter_.until() && !live_)
    range_.last = std::min(range_.last, TRY(log.seek(*filter_.until())).previous());
  seq_ranges_ = ledger_->index().sift(filter_, {range_.first, range_.last});
  if (!range_.descending) std::ranges::reverse(seq_ranges_);
  return ok();
}

Range Replay::next_part() {
  const auto is_passed = [&](const history::SeqRange& seq_range) {
    return seq_range.last < range_.first || seq_range.first > range_.last;
  };
  while (!seq_ranges_.empty() && is_passed(seq_ranges_.back())) seq_ranges_.pop_back();
  if (seq_ranges_.empty()) range_.last = range_.first.previous();
  Range part = range_;
  if (seq_ranges_.empty()) return part;
  part.first = std::max(part.first, seq_ranges_.back().first);
  part.last = std::min({part.last, seq_ranges_.back().last, ledger_->log().last()});
  pass(range_.descending ? part.last.next() : part.first.previous());
  return part;
}

void Replay::pass(Seq seq) {
  if (range_.descending) {
    range_.last = seq.previous();
  } else {
    range_.first = seq.next();
  }
}

void Replay::add_line(Page& page, Seq seq, std::string_view line) const {
  if (live_) page.text += fmt::format("id: {}\ndata: ", seq.value);
  page.text += line;
  page.text += live_ ? "\n\n" : "\n";
}

Result<Replay::Page> Replay::next_page(Timestamp now) {
  TRY(seek());
  const size_t page_bytes = live_ ? kLivePageBytes : kPageBytes;
  const bool filtered = live_ || filter_.selects();
  Page page;
  if (!filtered) page.text.reserve(page_bytes + 4 * limits::kKiB);
  size_t examined = 0;
  bool full = false;
  const auto take = [&](Seq seq, std::string_view line) {
    const std::optional<EventLine> event = filtered ? EventLine::parse(line) : std::nullopt;
    if (!event || filter_.accepts(*event)) {
      add_line(page, seq, line);
      --wanted_;
    }
    pass(seq);
    full = page.text.size() >= page_bytes || ++examined == kEventsExaminedPerPage;
    return !full && wanted_ > 0;
  };
  while (!full && wanted_ > 0) {
    const Range part = next_part();
    if (part.first > part.last) break;
    TRY(ledger_->log().scan(part, take));
    if (!full) pass(range_.descending ? part.first : part.last);
  }
  page.caught_up = !full;
  // An event stamped just before `until` may still be on its way to the disk.
  const bool window_over = filter_.until() && now > *filter_.until() + std::chrono::seconds(1);
  page.finished = wanted_ == 0 || range_.first > range_.last || (!full && (!live_ || window_over));
  return page;
}

Status Replay::for_each(const std::function<void(const EventLine&)>& visit) {
  TRY(seek());
  for (Range part = next_part(); part.first <= part.last; part = next_part()) {
    TRY(ledger_->for_each(part, [&](const EventLine& event) {
      if (filter_.accepts(event)) visit(event);
      return true;
    }));
    pass(range_.descending ? part.first : part.last);
  }
  return ok();
}

Status handle_query(const Hosts& hosts, Worker& reader, const EventQuery& query, const Call& call) {
  collect(reader, TRY(Replay::open(hosts, query, call.now, false)), {}, call);
  return ok();
}

}  // namespace rollcall
