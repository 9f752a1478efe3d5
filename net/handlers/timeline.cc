#include "net/handlers/timeline.h"

#include <algorithm>
#include <ranges>

#include "net/api/replies/timeline.h"
#include "net/handlers/instances.h"

namespace rollcall {
namespace {

constexpr size_t kTimelineEvents = 4000;
constexpr size_t kTimelineEventsExamined = 100'000;  // Imported ones are passed over.

// The time that an instance spent on one host.
struct Stay {
  std::shared_ptr<Ledger> ledger;
  std::optional<Instance> present;  // Unless it is archived.
  Timestamp begun;
  Range range;          // Of the events to fold.
  bool is_cut = false;  // There are earlier ones.
  std::optional<Seq> news;
};

Result<Timestamp> first_event_time(const Ledger& ledger, const InstanceId& id) {
  Timestamp time;
  TRY(ledger.for_each({.instance_id = id}, [&](const EventLine& first) {
    time = first.time;
    return false;
  }));
  return time;
}

// Goes back from `until` over one whole turn before `since`, which settles the state at `since`.
Status choose_events(Stay& stay, const api::TimelineRequest& request,
                     std::optional<Timestamp> until) {
  const Log& log = stay.ledger->log();
  stay.range.last = log.last();
  if (until) stay.range.last = TRY(log.seek(*until)).previous();
  Range backwards = stay.range;
  backwards.descending = true;
  stay.range.first = stay.range.last.next();
  size_t examined = 0;
  size_t chosen = 0;
  bool passed_turn_end = false;
  bool passed_turn = false;
  return stay.ledger->for_each(backwards, [&](const EventLine& event) {
    const bool is_registration = event.type == events::Registered::kType;
    stay.is_cut =
        ++examined > kTimelineEventsExamined ||
        (!event.imported() && !is_registration && (chosen == kTimelineEvents || passed_turn));
    if (stay.is_cut) return false;
    if (event.imported()) return true;
    ++chosen;
    stay.range.first = event.seq;
    if (!stay.news && event.time <= request.news_as_of.value_or(Timestamp::max()) &&
        timeline::is_news(event))
      stay.news = event.seq;
    if (request.since && event.time < *request.since) {
      passed_turn = passed_turn_end && event.type == events::Prompt::kType;
      passed_turn_end |= event.type == events::TurnEnded::kType;
    }
    return true;
  });
}

Status fold_stay(const Stay& stay, timeline::Fold& fold) {
  if (stay.range.first > stay.range.last) return ok();
  const Ledger& ledger = *stay.ledger;
  const std::string line = TRY(ledger.log().read(stay.range.first));
  const std::optional<EventLine> first = EventLine::parse(line);
  if (!first) return unreadable(stay.range.first);
  if (first->type != events::Registered::kType) {
    const Instance present =
        stay.present ? *stay.present : TRY(ledger.recall(stay.range.instance_id));
    fold.begin_midway(present, first->time);
  }
  return ledger.for_each(stay.range, [&](const EventLine& event) {
    if (!event.imported()) fold.add(Event(event));
    return true;
  });
}

// The stay on the host that was asked about, which is the first of `all`, and as many of those
// before it as are needed. The latest comes first.
Result<std::vector<Stay>> choose_stays(std::vector<Stay> all, const api::TimelineRequest& request) {
  for (Stay& stay : all) stay.begun = TRY(first_event_time(*stay.ledger, stay.range.instance_id));
  std::erase_if(all, [asked = all.front().begun](const Stay& stay) { return stay.begun > asked; });
  std::ranges::stable_sort(all, std::greater(), &Stay::begun);
  std::vector<Stay> stays;
  std::optional<Timestamp> until = request.until;
  for (Stay& stay : all) {
    TRY(choose_events(stay, request, until));
    until = std::min(until.value_or(stay.begun), stay.begun);
    stays.push_back(std::move(stay));
    if (stays.back().is_cut) break;
  }
  return stays;
}

Result<std::string> timeline_reply(const std::vector<Stay>& all,
                                   const api::TimelineRequest& request) {
  const std::vector<Stay> stays = TRY(choose_stays(all, request));
  api::TimelineReply reply;
  timeline::Fold fold;
  for (const Stay& stay : std::views::reverse(stays)) {
    if (stay.range.first <= stay.range.last) fold.leave_host();
    TRY(fold_stay(stay, fold));
    if (stay.news) reply.news = parse_stored(TRY(stay.ledger->log().read(*stay.news)));
  }
  const Timestamp since = request.since.value_or(Timestamp::min());
  for (const timeline::Span& span : fold.spans()) {
    if (!span.end || *span.end >= since) reply.spans.push_back(span);
  }
  for (const timeline::Mark& mark : fold.marks()) {
    if (mark.time >= since) reply.marks.push_back(mark);
  }
  reply.whole = !stays.back().is_cut && reply.spans.size() == fold.spans().size();
  return encode(reply);
}

}  // namespace

Status handle_timeline(const Hosts& hosts, Worker& reader, const api::TimelineRequest& request,
                       const Call& call) {
  if (request.until && request.since > request.until)
    return invalid("'since' is later than 'until'; swap them").with("field", "since");
  const std::shared_ptr<Ledger> asked = TRY(hosts.ledger_of(request.host));
  const InstanceId id = TRY(resolve_id(*asked, request.instance_id, {}, call.now));
  Ledgers ledgers = hosts.histories_of(id);
  std::erase(ledgers, asked);
  ledgers.insert(ledgers.begin(), asked);
  std::vector<Stay> stays;
  for (const std::shared_ptr<Ledger>& ledger : ledgers) {
    Stay& stay = stays.emplace_back();
    stay.ledger = ledger;
    stay.range.instance_id = id;
    if (const Instance* present = ledger->state().registry.find(id)) stay.present = *present;
  }
  reader.answer(call.caller.left, [=] { return timeline_reply(stays, request); }, call.respond);
  return ok();
}

}  // namespace rollcall
