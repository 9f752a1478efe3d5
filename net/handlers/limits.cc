#include "net/handlers/limits.h"

namespace rollcall {

Status handle_limits(const Hosts& hosts, const api::LimitsRequest& request, const Call& call) {
  Ledgers ledgers = hosts.every_ledger();
  if (!names_all_hosts(request.host)) ledgers.assign(1, TRY(hosts.ledger_of(request.host)));
  LimitList reply;
  for (const auto& ledger : ledgers) {
    for (PlanLimit& limit : ledger->state().registry.plan_limits().current(call.now))
      reply.limits.push_back(std::move(limit));
  }
  return call.answer(encode(reply));
}

}  // namespace rollcall
