#include "net/handlers/probes.h"

#include <algorithm>

#include <unistd.h>

#include "core/home/spool.h"
#include "core/os/processes.h"
#include "net/api/mcp.h"

namespace rollcall {
namespace {

using health::Finding;
using health::Reason;

constexpr std::chrono::seconds kWriterFreshFor(5);    // It is given a job at every tick.
constexpr std::chrono::seconds kShipperFreshFor(30);  // Longer than any call to NATS may take.
constexpr size_t kSpoolBacklogFiles = 1000;

Finding probe_log(const Probes& probes, const Log& log, const Committer& committer,
                  const Eraser& eraser) {
  if (committer.has_failed()) return probes.seen_now(Reason::kWriteFailed);
  if (log.has_met_damage()) return probes.seen_now(Reason::kLogDamaged);
  if (eraser.hindrance() == Hindrance::kNoRoom) return probes.seen_now(Reason::kErasureNeedsRoom);
  if (eraser.hindrance() == Hindrance::kFailure) return probes.seen_now(Reason::kErasureFailed);
  if (committer.is_overloaded()) return probes.seen_now(Reason::kOverloaded);
  return probes.seen_at(Reason::kOk, committer.writer_seen(), kWriterFreshFor);
}

Reason check_projections(const Hosts& hosts) {
  for (const std::shared_ptr<Ledger>& ledger : hosts.every_ledger()) {
    const Hindrance hindrance = ledger->index().hindrance();
    if (hindrance == Hindrance::kNoRoom) return Reason::kIndexNeedsRoom;
    if (hindrance == Hindrance::kFailure) return Reason::kIndexFailed;
  }
  return hosts.own->snapshot_has_failed() ? Reason::kSnapshotFailed : Reason::kOk;
}

Reason check_disk(const Log& log, const Committer& committer) {
  const std::optional<uint64_t> free = log.free_bytes();
  if (!free) return Reason::kProbeFailed;
  return *free < limits::kDiskReserveBytes || committer.disk_is_full() ? Reason::kDiskFull
                                                                       : Reason::kOk;
}

Reason check_clock(Committer::ClockView view) {
  if (view == Committer::ClockView::kAgrees) return Reason::kOk;
  return view == Committer::ClockView::kBehind ? Reason::kClockBehind : Reason::kClockJumped;
}

Reason check_mcp() {
  const mcp::Delivery ping = mcp::receive(R"({"jsonrpc":"2.0","id":1,"method":"ping"})", {});
  return has(parse_stored(ping.response()), "result") ? Reason::kOk : Reason::kProbeFailed;
}

Reason check_spool(const Spool& spool) {
  if (spool.names().size() > kSpoolBacklogFiles) return Reason::kSpoolBacklog;
  return spool.names(Spool::kUnusable).empty() ? Reason::kOk : Reason::kSpoolUnusable;
}

// Tries the check on the one process that is sure to be running.
Finding probe_process_checks(const Probes& probes, const LivenessOf& liveness) {
  const Process self = identify_process(getpid());
  if (!self.observable()) return Finding::off(Reason::kUnsupported);
  return probes.seen_now(liveness(self) == Liveness::kRunning ? Reason::kOk : Reason::kProbeFailed);
}

Finding probe_fleet(const Probes& probes, const Hosts& hosts) {
  if (hosts.config.fleet.urls.empty()) return Finding::off(Reason::kDisabled);
  const Shipping& shipping = hosts.shipping;
  const auto has_problem = [](const auto& entry) { return !entry.second.problem.empty(); };
  Reason reason = Reason::kOk;
  if (std::ranges::any_of(hosts.followed, has_problem)) reason = Reason::kHostRefused;
  if (!shipping.complaint.empty()) reason = Reason::kNatsUnreachable;
  if (hosts.has_namesake()) reason = Reason::kNameClash;
  if (shipping.forked) reason = Reason::kLogForked;
  return probes.seen_at(reason, shipping.observed, kShipperFreshFor);
}

}  // namespace

Finding Probes::seen_now(Reason reason) const { return Finding::observed(reason, clock.wall()); }

Finding Probes::seen_at(Reason reason, std::optional<Monotonic> when, Duration fresh_for) const {
  if (!when) return {};
  const Duration age = clock.steady() - *when;
  return {reason, age > fresh_for ? health::Provenance::kStale : health::Provenance::kObserved,
          clock.wall() - age};
}

health::Findings Probes::run() const {
  health::Findings findings;
  for (const auto& [component, probe] : of) findings[component] = probe();
  return findings;
}

void add_service_probes(Probes& probes, const Home& home, const Hosts& hosts,
                        const Committer& committer, const Eraser& eraser,
                        const LivenessOf& liveness) {
  using enum health::Component;
  probes.of[kLog] = [&] { return probe_log(probes, hosts.own->log(), committer, eraser); };
  probes.of[kDisk] = [&] { return probes.seen_now(check_disk(hosts.own->log(), committer)); };
  probes.of[kClock] = [&] { return probes.seen_now(check_clock(committer.clock_view())); };
  probes.of[kProjections] = [&] { return probes.seen_now(check_projections(hosts)); };
  probes.of[kMcp] = [&] { return probes.seen_now(check_mcp()); };
  probes.of[kSpool] = [&] { return probes.seen_now(check_spool(Spool(home))); };
  probes.of[kProcessChecks] = [&] { return probe_process_checks(probes, liveness); };
  probes.of[kFleet] = [&] { return probe_fleet(probes, hosts); };
}

}  // namespace rollcall
