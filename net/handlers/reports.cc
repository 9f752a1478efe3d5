#include "net/handlers/reports.h"

#include "net/api/replies/write.h"

namespace rollcall {
namespace {

Result<events::WakeFailed> returning(const Ledger& ledger, Seq wake_seq) {
  const std::string line = TRY(ledger.log().read(wake_seq));
  const EventLine wake = *EventLine::parse(line);
  return events::WakeFailed{
      wake_seq,   "hook", "hook_gave_up", false, decode<events::WakeRequested>(wake.data).message,
      wake.date()};
}

// A report's handovers follow the event that has its request id, or begin with it.
Result<Commit> returns_for(const WritePath& writes, Seq report) {
  const Ledger& ledger = writes.ledger;
  Commit commit;
  std::vector<Draft> drafts;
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
    drafts.push_back({InstanceId(event.instance_id), returned});
  }
  commit.drafts = writes.gate.pass(std::move(drafts));
  return commit;
}

// Doing it twice for one report has no further effect.
void return_unheard_messages(WritePath& writes, Seq report, Committer::Synced then) {
  Result<Commit> commit = returns_for(writes, report);
  if (!commit) return then(commit.error());
  const bool due =
      !commit.value().drafts.empty() && !writes.committer.knows_request(commit.value().request_id);
  writes.committer.commit(due ? std::move(commit).value() : Commit(), std::move(then));
}

// The event of an earlier try with the same request id, if there was one.
std::optional<Seq> first_try(const Result<Written>& written) {
  if (written) return written.value().retry ? written.value().reply.seq : std::nullopt;
  if (written.error().code != Code::kRequestConflict) return std::nullopt;
  return json_as<Seq>(at(written.error().details, "seq"));
}

void add_for_status_line(api::ReportReply& reply, const Registry& registry,
                         const Instance& instance, Timestamp now) {
  reply.limits = registry.plan_limits().current(now, &instance.profile->harness);
  for (const Instance& other : registry.unsettled()) {
    const bool is_subagent = !other.profile->agent_id.empty();
    const InstanceId& shown_in = is_subagent ? other.profile->parent_id : other.id;
    if (shown_in != instance.id && other.needs_you() != Need::kNone) ++reply.others_need_you;
  }
}

std::string report_reply(const WritePath& writes, Written written, Report::Source source,
                         const Caller& caller) {
  api::ReportReply reply{.seq = written.reply.seq.value_or(Seq()),
                         .messages = std::move(written.reply.messages),
                         .owed_brief = written.reply.owed_brief,
                         .brief_due = written.reply.brief_due,
                         .stale_after_ms = writes.config.stale_after.count()};
  const Instance* instance = writes.ledger.state().registry.find(written.subject);
  if (caller.is_guest && instance && !caller.sandbox->owns(*instance)) instance = nullptr;
  if (caller.wants_minimal_reply || !instance) {
    reply.instance_id = std::move(written.subject);
    reply.unroutable = instance && instance->profile->unroutable;
    return encode(reply);
  }
  const Timestamp now = writes.committer.now();
  if (source == Report::Source::kStatusline && !caller.is_guest)
    add_for_status_line(reply, writes.ledger.state().registry, *instance, now);
  std::string text;
  ObjectWriter object(text);
  InstanceReply shown = reply_of(*instance, now, writes.config.prices);
  if (caller.is_guest) shown = as_shown_to_guest(std::move(shown));
  codec::write_fields(object, shown);
  codec::write_fields(object, reply);
  object.close();
  return text;
}

}  // namespace

void perform_report(WritePath& writes, Report report, const Call& call, WritePath::Then then) {
  writes.perform(
      std::move(report), call, [&writes, then = std::move(then)](Result<Written> written) {
        const std::optional<Seq> first = first_try(written);
        if (!first) return then(std::move(written));
        return_unheard_messages(writes, *first, [then, written](const Result<Seq>& back) {
          then(back ? written : back.error());
        });
      });
}

Status handle_report(WritePath& writes, Report report, Call& call) {
  auto reply = [&writes, source = report.source, caller = call.caller,
                respond = std::move(call.respond)](Result<Written> written) {
    if (!written) return respond(written.error());
    respond(report_reply(writes, std::move(written).value(), source, caller));
  };
  perform_report(writes, std::move(report), call, std::move(reply));
  return ok();
}

}  // namespace rollcall
