#include "net/service/sweeper.h"

#include <algorithm>

namespace rollcall {
namespace {

constexpr size_t kEventsPerSweep = 1000;
constexpr size_t kProcessesPerSweep = 500;
constexpr std::chrono::seconds kProcessCheckInterval(1);
// Notes close together are merged, which bounds their number and delays a timeout by 0.01% at most.
constexpr int kNotesPerTimeout = 10'000;

Draft stale_event(const Instance& instance, std::string_view reason) {
  return {events::kStale, instance.id, {{"reason", reason}}};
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

void Sweeper::check_processes(const Registry& registry, std::vector<Draft>& drafts) {
  std::vector<const Instance*> watched;
  for (const Instance& instance : registry.all()) {
    if (!instance.closed() && !instance.process_ended() && instance.profile->process.observable()) {
      watched.push_back(&instance);
    }
  }
  for (size_t i = 0; i < std::min(watched.size(), kProcessesPerSweep); ++i) {
    const Instance& instance = *watched[process_turn_++ % watched.size()];
    const Liveness liveness = liveness_(instance.profile->process);
    if (liveness == Liveness::kGone) drafts.push_back(stale_event(instance, reasons::kProcessGone));
    if (liveness == Liveness::kRebooted) drafts.push_back(stale_event(instance, reasons::kReboot));
  }
}

std::vector<Draft> Sweeper::sweep(const Registry& registry, Monotonic steady, Timestamp now) {
  std::vector<Draft> drafts;
  if (steady >= next_process_check_) {
    next_process_check_ = steady + kProcessCheckInterval;
    check_processes(registry, drafts);
  }
  for (; !notes_.empty() && steady - notes_.front().last_time > stale_after_; notes_.pop_front()) {
    overdue_ = notes_.front().last;
  }
  // An instance must not get two verdicts in one sweep.
  for (const Instance& instance : registry.all()) {
    if (drafts.size() == kEventsPerSweep) break;
    const bool active = instance.standing == Standing::kActive;
    const bool due =
        active ? instance.heard_seq <= overdue_
               : now - std::max(instance.last_heartbeat, instance.closed_at) > archive_after_;
    if (!due || std::ranges::count(drafts, instance.id, &Draft::instance_id) > 0) continue;
    drafts.push_back(active ? stale_event(instance, reasons::kTimeout)
                            : Draft(events::kArchived, instance.id));
  }
  std::ranges::sort(drafts, {}, &Draft::instance_id);
  return drafts;
}

}  // namespace rollcall
