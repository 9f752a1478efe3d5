#include "net/handlers/reports.h"

namespace rollcall {
namespace {

Result<events::WakeFailed> returning(const Ledger& ledger, Seq wake_seq) {
  const std::string line = TRY(ledger.log().read(wake_seq));
  const EventLine wake = *EventLine::parse(line);
  return events::WakeFailed{
      wake_seq, "hook", "hook_gave_up", false, decode<events::WakeRequested>(wake.data).message,
      wake.time};
}

// A report's handovers follow the event that has its request id, or begin with it.
Result<Commit> returns_for(const Ledger& ledger, Seq report) {
  Commit commit;
  commit.request_id = dump(Json(fmt::format("unheard-{}", report.value)));
  for (Seq seq = report; seq <= ledger.state().last; seq = seq.next()) {
    const std::string line = TRY(ledger.log().read(seq));
    const Event event(*EventLine::parse(line));
    const auto* delivery = event.as<events::WakeDelivered>();
    const bool handover = delivery && delivery->via == "hook";
    if (seq == report)
      commit.request_hash = event.request_hash.substr(0, event.request_hash.find_first_of("~+"));
    if (seq != report && (!handover || !event.request_id.empty())) break;
    if (!handover) continue;
    const events::WakeFailed returned = TRY(returning(ledger, delivery->wake_seq));
    commit.drafts.push_back({InstanceId(event.instance_id), returned});
  }
  return commit;
}

// Doing it twice for one report has no further effect.
void return_unheard_messages(Writer& writer, Seq report, Committer::Synced then) {
  Result<Commit> commit = returns_for(writer.ledger, report);
  if (!commit) return then(commit.error());
  const bool due =
      !commit.value().drafts.empty() && !writer.committer.knows_request(commit.value().request_id);
  writer.committer.commit(due ? std::move(commit).value() : Commit(), std::move(then));
}

}  // namespace

void perform_report(Writer& writer, Json args, const Caller& caller, Writer::Then then) {
  const std::string request_id = dump(at(args, "request_id"));
  if (writer.committer.knows_request(request_id)) {
    then = [&writer, request_id, then = std::move(then)](const Result<Written>& written) {
      const std::optional<Seq> first = writer.ledger.state().request_ids.find(request_id);
      if (!first) return then(written);
      return_unheard_messages(writer, *first, [then, written](const Result<Seq>& returned) {
        then(returned ? written : returned.error());
      });
    };
  }
  const Operation& report = operation_named("report");
  writer.perform(report, std::move(args), caller, report.decide, std::move(then));
}

Status handle_report(Writer& writer, Call& call) {
  perform_report(writer, std::move(call.args), call.caller,
                 [&writer, respond = std::move(call.respond)](Result<Written> written) {
                   if (!written) return respond(written.error());
                   written.value().reply.stale_after_ms = writer.config.stale_after.count();
                   respond(writer.reply_to(written.value()));
                 });
  return ok();
}

}  // namespace rollcall
