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

Finding probe_log(const Context& context) {
  const Committer& committer = context.committer;
  if (committer.has_failed()) return seen_now(context, Reason::kWriteFailed);
  if (context.ledger->log().has_met_damage()) return seen_now(context, Reason::kLogDamaged);
  if (committer.is_overloaded()) return seen_now(context, Reason::kOverloaded);
  return seen_at(context, Reason::kOk, committer.writer_seen(), kWriterFreshFor);
}

Finding probe_disk(const Context& context) {
  const std::optional<uintmax_t> free = context.home.free_bytes();
  if (!free) return seen_now(context, Reason::kProbeFailed);
  const bool full = *free < limits::kDiskReserveBytes || context.committer.disk_is_full();
  return seen_now(context, full ? Reason::kDiskFull : Reason::kOk);
}

Finding probe_clock(const Context& context) {
  const Committer::ClockView view = context.committer.clock_view();
  if (view == Committer::ClockView::kAgrees) return seen_now(context, Reason::kOk);
  return seen_now(
      context, view == Committer::ClockView::kBehind ? Reason::kClockBehind : Reason::kClockJumped);
}

Finding probe_projections(const Context& context) {
  return seen_now(context,
                  context.ledger->snapshot_has_failed() ? Reason::kSnapshotFailed : Reason::kOk);
}

Finding probe_mcp(const Context& context) {
  const mcp::Delivery ping = mcp::receive(R"({"jsonrpc":"2.0","id":1,"method":"ping"})", {});
  return seen_now(
      context, has(parse_stored(ping.response()), "result") ? Reason::kOk : Reason::kProbeFailed);
}

Finding probe_spool(const Context& context) {
  const Spool spool(context.home);
  if (spool.names().size() > kSpoolBacklogFiles) return seen_now(context, Reason::kSpoolBacklog);
  return seen_now(context,
                  spool.names(Spool::kUnusable).empty() ? Reason::kOk : Reason::kSpoolUnusable);
}

// Tries the check on the one process that is sure to be running.
Finding probe_process_checks(const Context& context) {
  const Process self = identify_process(getpid());
  if (!self.observable()) return Finding::off(Reason::kUnsupported);
  const bool works = context.surroundings.liveness(self) == Liveness::kRunning;
  return seen_now(context, works ? Reason::kOk : Reason::kProbeFailed);
}

Finding probe_fleet(const Context& context) {
  if (context.config.fleet.urls.empty()) return Finding::off(Reason::kDisabled);
  const Shipping& shipping = context.shipping;
  const auto has_problem = [](const auto& entry) { return !entry.second.problem.empty(); };
  Reason reason = Reason::kOk;
  if (std::ranges::any_of(context.followed, has_problem)) reason = Reason::kHostRefused;
  if (!shipping.complaint.empty()) reason = Reason::kNatsUnreachable;
  if (context.has_namesake()) reason = Reason::kNameClash;
  if (shipping.forked) reason = Reason::kLogForked;
  return seen_at(context, reason, shipping.observed, kShipperFreshFor);
}

}  // namespace

Finding seen_now(const Context& context, Reason reason) {
  return Finding::observed(reason, context.surroundings.clock.wall());
}

Finding seen_at(const Context& context, Reason reason, std::optional<Monotonic> when,
                Duration fresh_for) {
  if (!when) return {};
  const Clock& clock = context.surroundings.clock;
  const Duration age = clock.steady() - *when;
  return {reason, age > fresh_for ? health::Provenance::kStale : health::Provenance::kObserved,
          clock.wall() - age};
}

void add_service_probes(Context& context) {
  using enum health::Component;
  for (const auto& [component, probe] : {std::pair{kLog, &probe_log},
                                         {kDisk, &probe_disk},
                                         {kClock, &probe_clock},
                                         {kProjections, &probe_projections},
                                         {kMcp, &probe_mcp},
                                         {kSpool, &probe_spool},
                                         {kProcessChecks, &probe_process_checks},
                                         {kFleet, &probe_fleet}}) {
    context.probes[component] = std::bind_front(probe, std::cref(context));
  }
}

health::Findings run_probes(const Context& context) {
  health::Findings findings;
  for (const auto& [component, probe] : context.probes) findings[component] = probe();
  return findings;
}

void handle_health(Context& context, const Request& request) {
  const health::Findings findings = run_probes(context);
  request.respond(dump(health::report(findings, context.surroundings.clock.wall())));
}

}  // namespace rollcall
