#include "net/handlers/replay.h"

#include "net/handlers/instances.h"

namespace rollcall {
namespace {

constexpr size_t kPageBytes = 256 * limits::kKiB;
constexpr size_t kLivePageBytes = 32 * limits::kKiB;  // Hundreds of tails may each hold one.
constexpr size_t kEventsExaminedPerPage = 20'000;

void collect(Context& context, const std::shared_ptr<Replay>& replay, std::string text,
             Respond respond) {
  context.reader.run([replay, now = context.now()] { return replay->next_page(now); },
                     [&context, replay, text = std::move(text),
                      respond = std::move(respond)](const Result<Replay::Page>& page) {
                       if (!page) return respond(page.error());
                       if (page.value().finished) return respond(text + page.value().text);
                       collect(context, replay, text + page.value().text, respond);
                     });
}

}  // namespace

Result<std::shared_ptr<Replay>> Replay::open(Context& context, Json args, bool live) {
  const auto replay = std::make_shared<Replay>();
  const std::shared_ptr<const Ledger> ledger = replay->ledger_ = TRY(context.ledger_for(args));
  if (has(args, "since") && has(args, "until") && text_at(args, "since") > text_at(args, "until")) {
    return invalid("'since' is later than 'until'; swap them").with("field", "since");
  }
  if (has(args, "instance_id")) {
    args["instance_id"] = TRY(resolve_id(*ledger, text_at(args, "instance_id"),
                                         text_at(args, "project"), context.now()))
                              .text();
  }
  replay->filter_ =
      EventFilter(args, [ledger](const InstanceId& id) { return ledger->project_of(id); });
  replay->live_ = live;
  if (const auto limit = integer_at(args, "limit")) replay->wanted_ = static_cast<uint64_t>(*limit);

  const Seq head = ledger->log().last();
  const Seq after{static_cast<uint64_t>(integer_at(args, "after").value_or(0))};
  Range& range = replay->range_;
  range = {after.next(), live ? Range().last : head, text_at(args, "order") == "desc",
           replay->filter_.instance_id(), !replay->filter_.wants_type(events::kHeartbeat)};
  if (const auto before = integer_at(args, "before")) {
    range.last =
        std::min(range.last, Seq{static_cast<uint64_t>(std::max<int64_t>(*before - 1, 0))});
  }
  if (live && range.descending)
    return invalid("'order' must be asc for a live tail").with("field", "order");
  if (after > head) {
    return fail(Code::kLogChanged,
                "The log ends at event {}, before the cursor {}: it was restored or replaced. "
                "Start again without a cursor",
                head.value, after.value)
        .with("size", head.value);
  }
  return replay;
}

Status Replay::seek() {
  if (std::exchange(sought_, true)) return ok();
  const Log& log = ledger_->log();
  if (filter_.since()) range_.first = std::max(range_.first, TRY(log.seek(*filter_.since())));
  if (filter_.until() && !live_)
    range_.last = std::min(range_.last, TRY(log.seek(*filter_.until())).previous());
  return ok();
}

void Replay::add_line(Page& page, Seq seq, std::string_view line) const {
  if (live_) page.text += fmt::format("id: {}\ndata: ", seq.value);
  page.text += line;
  page.text += live_ ? "\n\n" : "\n";
}

Result<Replay::Page> Replay::next_page(Timestamp now) {
  TRY(seek());
  Range part = range_;
  part.last = std::min(part.last, ledger_->log().last());
  const size_t page_bytes = live_ ? kLivePageBytes : kPageBytes;
  const bool filtered = live_ || filter_.selects();
  Page page;
  if (!filtered) page.text.reserve(page_bytes + 4 * limits::kKiB);
  size_t examined = 0;
  bool full = false;
  TRY(ledger_->log().scan(part, [&](Seq seq, std::string_view line) {
    const std::optional<EventLine> event = filtered ? EventLine::parse(line) : std::nullopt;
    if (!event || filter_.accepts(*event)) {
      add_line(page, seq, line);
      --wanted_;
    }
    range_.descending ? range_.last = seq.previous() : range_.first = seq.next();
    full = page.text.size() >= page_bytes || ++examined == kEventsExaminedPerPage;
    return !full && wanted_ > 0;
  }));
  if (!full && !range_.descending) range_.first = std::max(range_.first, part.last.next());
  page.caught_up = !full;
  // An event stamped just before `until` may still be on its way to the disk.
  const bool window_over = filter_.until() && now > *filter_.until() + std::chrono::seconds(1);
  page.finished = wanted_ == 0 || range_.first > range_.last || (!full && (!live_ || window_over));
  return page;
}

Status Replay::for_each(const std::function<void(const EventLine&)>& visit) {
  TRY(seek());
  return ledger_->for_each(range_, [&](const EventLine& event) {
    if (filter_.accepts(event)) visit(event);
    return true;
  });
}

void handle_query(Context& context, Request request) {
  const auto replay = Replay::open(context, std::move(request.args), false);
  if (!replay) return request.respond(replay.error());
  collect(context, replay.value(), {}, std::move(request.respond));
}

}  // namespace rollcall
