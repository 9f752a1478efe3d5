#include "net/service/unheard.h"

namespace rollcall {
namespace {

Result<Draft> returning(const Ledger& ledger, const Event& handover) {
  const auto wake_seq = static_cast<uint64_t>(*integer_at(parse_stored(handover.data), "wake_seq"));
  const std::string line = TRY(ledger.log().read(Seq{wake_seq}));
  const Event wake = *Event::parse(line);
  return Draft(events::kWakeFailed, InstanceId(handover.instance_id),
               {{"wake_seq", wake_seq},
                {"via", "hook"},
                {"reason", "hook_gave_up"},
                {"message_taken", false},
                {"message", text_at(parse_stored(wake.data), "message")},
                {"left_at", format_time(wake.time)}});
}

// A report's handovers follow the event that has its request id, or begin with it.
Result<Commit> returns_for(const Ledger& ledger, Seq report) {
  Commit commit;
  commit.request_id = dump(Json(fmt::format("unheard-{}", report.value)));
  for (Seq seq = report; seq <= ledger.state().last; seq = seq.next()) {
    const std::string line = TRY(ledger.log().read(seq));
    const Event event = *Event::parse(line);
    const bool handover =
        event.type == events::kWakeDelivered && text_at(parse_stored(event.data), "via") == "hook";
    if (seq == report) commit.request_hash = event.request_hash;
    if (seq != report && (!handover || !event.request_id.empty())) break;
    if (handover) commit.drafts.push_back(TRY(returning(ledger, event)));
  }
  return commit;
}

}  // namespace

void return_unheard_messages(Context& context, Seq report, Committer::Synced then) {
  Result<Commit> commit = returns_for(*context.ledger, report);
  if (!commit) return then(commit.error());
  const bool due =
      !commit.value().drafts.empty() && !context.committer.knows_request(commit.value().request_id);
  context.committer.commit(due ? std::move(commit).value() : Commit(), std::move(then));
}

}  // namespace rollcall
