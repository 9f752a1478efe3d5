#include "net/handlers/audit.h"

#include "net/handlers/replay.h"
#include "projections/audit/audit_fold.h"

namespace rollcall {
namespace {

// From its first event alone, which is all that an export has of the time before its window.
Facts registered_facts(const Ledger& ledger, const InstanceId& id) {
  Facts facts;
  // If that cannot be read, the page says that its user is not known.
  std::ignore = ledger.for_each({.instance_id = id}, [&](const EventLine& line) {
    apply_changes(facts, decode<events::News>(line.data));
    return false;
  });
  return facts;
}

}  // namespace

Status handle_audit(const Hosts& hosts, Worker& chores, EventQuery query, const Call& call) {
  if (!query.since && !query.until) query.since = call.now - std::chrono::days(1);
  // Gaps and erasures are of no project, so the fold picks the project's events itself.
  const audit::AuditFold::Scope scope{query.since, query.until, std::exchange(query.project, {})};
  const std::shared_ptr<Replay> replay = TRY(Replay::open(hosts, query, call.now, false));
  const bool excludes = query.host.empty() && !hosts.config.exclusion.empty();
  const auto fold_window = [=]() -> Result<std::string> {
    audit::AuditFold fold(
        scope, [&](const InstanceId& id) { return registered_facts(replay->ledger(), id); });
    if (excludes)
      fold.add_gap("excluded",
                   "Some folders are excluded, and nothing that is done in them is recorded");
    TRY(replay->for_each([&](const EventLine& line) { fold.add(line); }));
    return encode(std::move(fold).finish());
  };
  chores.answer(call.caller.left, fold_window, call.respond);
  return ok();
}

}  // namespace rollcall
