#include "net/engine/sweeper.h"

#include <algorithm>

#include "projections/registry/conversation/ending.h"

namespace rollcall {
namespace {

constexpr size_t kEventsPerSweep = 1000;
constexpr size_t kProcessesPerSweep = 500;
constexpr Duration kProcessCheckInterval(400);
// Notes close together are merged, which bounds their number and delays a timeout by 0.01% at most.
constexpr int kNotesPerTimeout = 10'000;

Draft stale_event(const Instance& instance, const char* reason) {
  return {instance.id, events::Stale{{reason}}};
}

}  // namespace

Sweeper::Sweeper(Duration stale_after, Duration archive_after, LivenessOf liveness)
    : stale_after_(stale_after), archive_after_(archive_after), liveness_(std::move(liveness)) {}

void Sweeper::note(Seq last, Monotonic now) {
  if (notes_.empty() || now - notes_.back().first_time > stale_after_ / kNotesPerTimeout) {
    notes_.push_back({last, now, now});
  }
  notes_.back().last = last;
  notes_.back().last_time = now;
}

void Sweeper::forgive(Seq last, Monotonic now) {
  notes_.clear();
  overdue_ = {};
  note(last, now);
}

// A terminal's owner outlives its windows by a moment, and a goodbye may be on its way. So an
// ending that rests on neither having come must be seen twice.
bool Sweeper::has_settled(const Instance& instance, Ending ending) {
  const bool provisional =
      instance.profile->seat.owner && (ending == Ending::kQuit || ending == Ending::kKilled);
  if (provisional && missed_once_.insert(instance.id).second) return false;
  missed_once_.erase(instance.id);
  return ending != Ending::kUnknown;
}

std::vector<Draft> Sweeper::check_processes(const Registry& registry) {
  std::vector<const Instance*> watched;
  for (const Instance& instance : registry.unsettled()) {
    const bool running =
        !instance.closed() && !instance.process_ended() && instance.profile->process.observable();
    if (running || is_watched(instance)) watched.push_back(&instance);
  }
  Decision found;
  for (size_t i = 0; i < std::min(watched.size(), kProcessesPerSweep); ++i) {
    const Instance& instance = *watched[process_turn_++ % watched.size()];
    if (is_watched(instance)) {
      const Ending ending = judge_ending(instance, liveness_);
      if (has_settled(instance, ending)) add_ending(found, registry, instance, ending);
      continue;
    }
    const Liveness liveness = liveness_(instance.profile->process);
    // With no hooks to say goodbye, there is no telling a loss from an exit.
    if (instance.imported_at && (liveness == Liveness::kGone || liveness == Liveness::kRebooted)) {
      found.add({instance.id, events::Closed{{reasons::kProcessGone}}});
      continue;
    }
    if (liveness == Liveness::kGone) found.add(stale_event(instance, reasons::kProcessGone));
    if (liveness == Liveness::kRebooted) found.add(stale_event(instance, reasons::kReboot));
  }
  // A sub-agent that is closed with its parent needs no verdict of its own.
  std::ranges::stable_sort(found.drafts, {}, [](const Draft& draft) {
    return std::pair(draft.instance_id, !events::as<events::Closed>(draft.body));
  });
  const auto repeats = std::ranges::unique(found.drafts, {}, &Draft::instance_id);
  found.drafts.erase(repeats.begin(), repeats.end());
  return std::move(found.drafts);
}

std::vector<Draft> Sweeper::sweep(const Registry& registry, Monotonic steady, Timestamp now) {
  std::vector<Draft> drafts;
  if (steady >= next_process_check_) {
    next_process_check_ = steady + kProcessCheckInterval;
    drafts = check_processes(registry);
  }
  for (; !notes_.empty() && steady - notes_.front().last_time > stale_after_; notes_.pop_front()) {
    overdue_ = notes_.front().last;
  }
  const auto add = [&](Draft draft) {
    // An instance must not get two verdicts in one sweep.
    if (drafts.size() < kEventsPerSweep &&
        std::ranges::count(drafts, draft.instance_id, &Draft::instance_id) == 0)
      drafts.push_back(std::move(draft));
  };
  const bool may_archive_settled = now > first_archiving_;
  // For any that closes later.
  if (may_archive_settled || first_archiving_ > now + archive_after_)
    first_archiving_ = now + archive_after_;
  for (const Instance& instance : registry.unsettled()) {
    const Timestamp archiving = instance.quiet_since() + archive_after_;
    if (instance.closed()) first_archiving_ = std::min(first_archiving_, archiving);
    if (instance.status == InstanceStatus::kActive) {
      if (instance.heard_seq <= overdue_) add(stale_event(instance, reasons::kTimeout));
    } else if (now > archiving) {
      add({instance.id, events::Archived()});
    }
  }
  if (may_archive_settled) {
    registry.for_each_settled([&](const InstanceSummary& settled) {
      const Timestamp archiving = settled.quiet_since + archive_after_;
      first_archiving_ = std::min(first_archiving_, archiving);
      if (now > archiving) add({InstanceId(settled.id), events::Archived()});
    });
  }
  std::ranges::sort(drafts, {}, &Draft::instance_id);
  return drafts;
}

}  // namespace rollcall
