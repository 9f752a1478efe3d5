#include "net/engine/ledger.h"

#include "core/os/files.h"
#include "core/os/progress.h"
#include "projections/registry/decision.h"

namespace rollcall {

Error stopping() {
  return fail(Code::kUnavailable, "The daemon is stopping; try again shortly")
      .with("transient", true);
}

Ledger::Ledger(const Options& options, std::unique_ptr<Log> log)
    : log_(std::move(log)),
      snapshot_interval_(options.snapshot_interval),
      latest_(options.snapshots / "latest", *log_, State::kFoldVersion),
      history_(options.snapshots / "history", *log_, State::kFoldVersion),
      index_(*this, options.index) {}

Result<std::unique_ptr<Ledger>> Ledger::open(const Options& options) {
  // Read-only until the fold is done, so that a log found damaged on the way is left untouched.
  LogOptions log = options.log;
  if (log.mode == LogOptions::Mode::kWrite && is_present(log.mark))
    log.mode = LogOptions::Mode::kRead;
  auto ledger = std::make_unique<Ledger>(options, TRY(Log::open(log)));
  if (options.rebuild) {
    TRY(ledger->index().discard());
    TRY(ledger->discard_snapshots({}));
  } else if (ledger->log().has_replaced_lines()) {
    // Whose lines they were is no longer known.
    TRY(ledger->discard_snapshots(ledger->log().replaced_lines().first));
  }
  if (const auto snapshot = ledger->latest_.newest()) {
    ledger->state_ = State::load(snapshot->content);
    ledger->saved_ = ledger->saved_for_history_ = snapshot->last;
  }
  TRY(ledger->catch_up());
  ledger->pack_registry();
  if (log.mode != options.log.mode) {
    TRY(ledger->log().reopen());
    TRY(ledger->log().write_mark());
  }
  const auto newest = ledger->history_.newest();
  const Seq covered = newest ? newest->last : Seq();
  ledger->history_has_gap_ =
      ledger->state_.last.value - covered.value > 2 * options.snapshot_interval;
  return ledger;
}

// In pages, since a log that has to be reopened waits for the scans that are under way.
Status Ledger::for_each(const Range& range,
                        const std::function<bool(const EventLine&)>& visit) const {
  constexpr size_t kPageEvents = 20'000;
  Range rest = range;
  rest.last = std::min(range.last, log_->last());
  Status stopped = ok();
  for (bool more = true; more;) {
    more = false;
    size_t count = 0;
    TRY(log_->scan(Range(rest), [&](Seq seq, std::string_view line) {
      const std::optional<EventLine> event = EventLine::parse(line);
      if (!event || event->seq != seq) {
        stopped = unreadable(seq);
      } else if (closing_) {
        stopped = stopping();
      } else if (count % 1024 == 0) {
        stopped = Worker::is_still_wanted();
      }
      if (!stopped || !visit(*event)) return false;
      if (range.descending) {
        rest.last = seq.previous();
      } else {
        rest.first = seq.next();
      }
      more = ++count == kPageEvents;
      return !more;
    }));
  }
  return stopped;
}

Status Ledger::catch_up() {
  constexpr uint64_t kEventsBetweenPacks = 100'000;
  Progress progress("Reading the log", log_->last().value);
  return for_each({state_.last.next()}, [&](const EventLine& event) {
    state_.apply(Event(event));
    if (event.seq.value % 4096 == 0) progress.reach(event.seq.value);
    if (event.seq.value % kEventsBetweenPacks == 0) pack_registry();
    return true;
  });
}

Status Ledger::save(const Snapshots& into, Seq last, const std::string& content, Era era) const {
  const std::scoped_lock lock(saving_mutex_);
  return era == era_ ? into.save(last, content) : ok();
}

Status Ledger::save_latest(const State& state, Era era) const {
  TRY(save(latest_, state.last, state.save(), era));
  latest_.keep_only(2);
  return ok();
}

void Ledger::tend_snapshots(Worker& worker) {
  const auto is_due = [this](Seq saved) {
    return state_.last.value / snapshot_interval_ != saved.value / snapshot_interval_;
  };
  const bool has_gap = history_has_gap_;
  const bool is_for_history = is_due(saved_for_history_) || has_gap;
  if (saving_ || !(is_due(saved_) || is_for_history)) return;
  saving_ = true;
  history_has_gap_ = false;
  saved_ = saved_for_history_ = state_.last;
  const auto self = shared_from_this();
  worker.run(
      [self, state = std::make_shared<State>(state_), era = state_era_, has_gap,
       is_for_history]() -> Status {
        TRY(self->save_latest(*state, era));
        if (has_gap) TRY(self->registry_after(state->last));
        if (!is_for_history) return ok();
        return self->save(self->history_, state->last, state->registry.save(), era);
      },
      [self](const Status& saved) {
        self->saving_ = false;
        self->snapshot_failed_ = !saved;
      });
}

Status Ledger::discard_snapshots(Seq first) {
  TRY(latest_.discard(first));
  return history_.discard(first);
}

// `snapshots` are in order.
Status Ledger::refold_instance(const InstanceId& id, std::span<const Seq> snapshots, Refold& refold,
                               Amendments& amendments) const {
  const auto pass_snapshots_before = [&](Seq seq) {
    for (; !snapshots.empty() && snapshots[0] < seq; snapshots = snapshots.subspan(1)) {
      if (const Instance* instance = refold.registry.find(id))
        amendments[snapshots[0]].push_back(*instance);
    }
  };
  TRY(for_each({.last = refold.last, .instance_id = id}, [&](const EventLine& event) {
    pass_snapshots_before(event.seq);
    refold.registry.apply(Event(event));
    return true;
  }));
  pass_snapshots_before(refold.last.next());
  return ok();
}

Status Ledger::amend_snapshot(Seq last, const std::vector<Instance>& instances) const {
  const std::optional<std::string> content = history_.read(last);
  if (content && history_.save(last, Registry::replace_in_saved(*content, instances))) return ok();
  return history_.discard(last, last);
}

// Only instances hold words, each from its own events. So of the registry's snapshots, only those
// change in which one of them is not archived yet.
Result<Ledger::Refold> Ledger::refold_up_to(Seq last) {
  constexpr size_t kMostInstancesAmended = 2000;  // Beyond that, folding anew is the less work.
  Refold refold{.replaced_lines = log_->replaced_lines(), .last = last};
  const Seq first = refold.replaced_lines.first;
  refold.has_left_gap = refold.replaced_lines.instances.size() > kMostInstancesAmended;
  const std::scoped_lock lock(saving_mutex_);
  TRY(latest_.discard(first));
  TRY(history_.discard(refold.has_left_gap ? first : last.next()));
  std::vector<Seq> snapshots = history_.newest_first();
  std::erase_if(snapshots, [&](Seq seq) { return seq < first; });
  std::ranges::reverse(snapshots);
  Amendments amendments;
  for (const InstanceId& id : refold.replaced_lines.instances)
    TRY(refold_instance(id, snapshots, refold, amendments));
  for (const auto& [seq, instances] : amendments) TRY(amend_snapshot(seq, instances));
  refold.era = ++era_;
  return refold;
}

void Ledger::forget(Worker& worker, std::function<void(Status)> done) {
  const auto self = shared_from_this();
  worker.run([self, last = state_.last] { return self->refold_up_to(last); },
             [self, &worker, done = std::move(done)](Result<Refold> refold) {
               self->finish_forgetting(worker, std::move(refold), done);
             });
}

Result<Ledger::Refold> Ledger::fold_on(Refold refold, Seq last) const {
  TRY(for_each({refold.last.next(), last}, [&](const EventLine& event) {
    if (refold.replaced_lines.instances.contains(InstanceId(event.instance_id)))
      refold.registry.apply(Event(event));
    return true;
  }));
  refold.last = last;
  return refold;
}

void Ledger::finish_forgetting(Worker& worker, Result<Refold> refold,
                               std::function<void(Status)> done) {
  constexpr uint64_t kFoldedInPassing = 2000;
  const auto self = shared_from_this();
  if (refold && state_.last.value - refold.value().last.value > kFoldedInPassing) {
    return worker.run(
        [self, refold, last = state_.last] { return self->fold_on(refold.value(), last); },
        [self, &worker, done = std::move(done)](Result<Refold> further) {
          self->finish_forgetting(worker, std::move(further), done);
        });
  }
  if (refold) refold = fold_on(std::move(refold).value(), state_.last);
  if (!refold) return done(refold.error());
  state_.registry.replace(refold.value().registry);
  state_era_ = refold.value().era;
  saved_ = {};
  history_has_gap_ |= refold.value().has_left_gap && state_.last.value > 2 * snapshot_interval_;
  on_refolded();
  worker.run(
      [self, replaced_lines = refold.value().replaced_lines]() -> Status {
        TRY(self->index_.forget_erased());
        return self->log_->purge(replaced_lines);
      },
      std::move(done));
}

void Ledger::close() {
  closing_ = true;
  log_->stop_purging();
  constexpr uint64_t kWorthSaving = 1000;
  if (state_.last.value - saved_.value >= std::min(kWorthSaving, snapshot_interval_ / 10))
    static_cast<void>(save_latest(state_, state_era_));
}

// A long fold leaves snapshots behind it, so that ones that were deleted come back.
Result<Registry> Ledger::registry_after(Seq last) const {
  const Era era = era_;
  Registry registry;
  Seq start;
  if (const auto snapshot = history_.newest(last)) {
    registry = Registry::load(snapshot->content);
    start = snapshot->last;
  }
  const bool is_long = last.value - start.value > 2 * snapshot_interval_;
  TRY(for_each({start.next(), last}, [&](const EventLine& event) {
    registry.apply(Event(event));
    if (is_long && event.seq.value % snapshot_interval_ == 0)
      static_cast<void>(save(history_, event.seq, registry.save(), era));
    return true;
  }));
  return registry;
}

Result<Registry> Ledger::registry_at(Timestamp time) const {
  return registry_after(TRY(log_->seek(time + Duration(1))).previous());
}

Result<Instance> Ledger::recall(const InstanceId& id, Seq last) const {
  Registry registry;
  TRY(for_each({.last = last, .instance_id = id}, [&](const EventLine& event) {
    if (event.type != events::Archived::kType) registry.apply(Event(event));
    return true;
  }));
  if (const Instance* instance = registry.find(id)) return *instance;
  return instance_not_found(id.text());
}

Result<Json> Ledger::initial_context_of(const Instance& instance) const {
  Json context;
  if (instance.context_seq == Seq{}) return context;
  TRY(for_each({instance.context_seq, instance.context_seq}, [&](const EventLine& event) {
    if (event.instance_id == instance.id.text())
      context = decode<events::News>(event.data).initial_context;
    return false;
  }));
  return context;
}

Result<std::string> Ledger::root_at(Seq size) const {
  return to_base64(view(TRY(merkle::root_of(size.value, log_->nodes()))));
}

std::string Ledger::project_of(const InstanceId& id) const {
  std::string project;
  const Status read = for_each({.instance_id = id}, [&](const EventLine& first) {
    project = decode<events::News>(first.data).project.value;
    return false;
  });
  return read ? project : std::string();
}

}  // namespace rollcall
