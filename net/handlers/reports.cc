#include "net/handlers/reports.h"

#include "projections/registry/report.h"

namespace rollcall {
namespace {

Result<Draft> returning(const Ledger& ledger, const EventLine& handover) {
  const auto wake_seq = static_cast<uint64_t>(*integer_at(parse_stored(handover.data), "wake_seq"));
  const std::string line = TRY(ledger.log().read(Seq{wake_seq}));
  const EventLine wake = *EventLine::parse(line);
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
    const EventLine event = *EventLine::parse(line);
    const bool handover =
        event.type == events::kWakeDelivered && text_at(parse_stored(event.data), "via") == "hook";
    if (seq == report) commit.request_hash = event.request_hash;
    if (seq != report && (!handover || !event.request_id.empty())) break;
    if (handover) commit.drafts.push_back(TRY(returning(ledger, event)));
  }
  return commit;
}

// InstanceState it twice for one report has no further effect.
void return_unheard_messages(Context& context, Seq report, Committer::Synced then) {
  Result<Commit> commit = returns_for(*context.ledger, report);
  if (!commit) return then(commit.error());
  const bool due =
      !commit.value().drafts.empty() && !context.committer.knows_request(commit.value().request_id);
  context.committer.commit(due ? std::move(commit).value() : Commit(), std::move(then));
}

}  // namespace

void perform_report(Context& context, Json args, const Caller& caller,
                    std::function<void(Result<Written>)> then) {
  const std::string request_id = dump(at(args, "request_id"));
  if (context.committer.knows_request(request_id)) {
    then = [&context, request_id, then = std::move(then)](const Result<Written>& written) {
      const std::optional<Seq> first = context.ledger->state().request_ids.find(request_id);
      if (!first) return then(written);
      return_unheard_messages(context, *first, [then, written](const Result<Seq>& returned) {
        then(returned ? written : returned.error());
      });
    };
  }
  perform_write(context, operation_named("report"), std::move(args), caller, decide_report,
                std::move(then));
}

void handle_report(Context& context, Request request) {
  perform_report(context, std::move(request.args), request.caller,
                 [&context, respond = std::move(request.respond)](Result<Written> written) {
                   if (!written) return respond(written.error());
                   written.value().reply["stale_after_ms"] = context.config.stale_after.count();
                   respond(write_reply(context, written.value()));
                 });
}

}  // namespace rollcall
