#include "net/engine/doubled_reports.h"

#include <boost/container_hash/hash.hpp>

namespace rollcall {
namespace {

constexpr std::chrono::seconds kTwinsApart(5);
// The second may have waited in the spool.
constexpr std::chrono::seconds kTwinAwaitedFor(60);
constexpr size_t kMostReportsHeard = 4096;

// Only of what hooks of any release would say alike.
size_t hash_of_content(const Report& report) {
  auto hash = static_cast<size_t>(report.kind);
  if (report.sandbox.is_guest) boost::hash_combine(hash, report.sandbox.id);
  for (const std::string* text :
       {&report.harness.name, &report.harness.session_id, &report.agent_id, &report.event_type,
        &report.cause, &report.reason, &report.call_id})
    boost::hash_combine(hash, *text);
  for (const char* key : {"tool", "call_id", "command", "prompt", "reason", "outcome"})
    boost::hash_combine(hash, text_at(report.event_data, key));
  for (const Json& file : list_at(report.event_data, "files"))
    boost::hash_combine(hash, text_at(file, "path"));
  return hash;
}

}  // namespace

void DoubledReports::forget_before(Timestamp time) {
  while (!heard_.empty() && (heard_.size() >= kMostReportsHeard || heard_.front().arrived < time)) {
    if (heard_.front().managed) --managed_count_;
    heard_.pop_front();
  }
}

bool DoubledReports::is_second(const Report& report, Timestamp now) {
  if (report.source != Report::Source::kHook || report.kind == Report::Kind::kBriefed) return false;
  forget_before(now - kTwinAwaitedFor);
  Heard fresh{.content = hash_of_content(report),
              .request = std::hash<std::string>()(report.request_id),
              .occurred = report.occurred_at.value_or(now),
              .arrived = now,
              .managed = report.managed};
  if (report.managed || managed_count_ > 0) {
    const auto first_try = std::ranges::find(heard_, fresh.request, &Heard::request);
    if (!report.request_id.empty() && first_try != heard_.end()) return first_try->is_second;
    const auto twin = std::ranges::find_if(heard_, [&](const Heard& one) {
      return one.content == fresh.content && one.managed != fresh.managed && !one.is_paired &&
             std::chrono::abs(one.occurred - fresh.occurred) <= kTwinsApart;
    });
    if (twin != heard_.end()) twin->is_paired = fresh.is_paired = fresh.is_second = true;
  }
  if (fresh.managed) ++managed_count_;
  heard_.push_back(fresh);
  return fresh.is_second;
}

}  // namespace rollcall
