#include "net/handlers/resume.h"

#include <set>

#include "core/base/text.h"
#include "net/engine/fleet_view.h"
#include "net/engine/writes.h"
#include "net/handlers/instances.h"
#include "net/handlers/resume_plan.h"
#include "projections/brief/brief.h"
#include "projections/registry/resume.h"

namespace rollcall {
namespace {

using Ledgers = std::vector<std::shared_ptr<Ledger>>;

// A start hook waits for the brief, so a long history is read only at its two ends, and as far back
// as it takes to find the agent's last checkpoint and latest prompt.
constexpr size_t kOpeningEvents = 200;
constexpr size_t kClosingEvents = 2000;
constexpr size_t kSearchedEvents = 30'000;

bool is_own_checkpoint(const EventLine& event) {
  return event.type == events::kCheckpoint &&
         text_at(parse_stored(event.data), "trigger") == "agent";
}

bool is_real_prompt(const EventLine& event) {
  return event.type == events::kPrompt && !flag_at(parse_stored(event.data), "automatic");
}

Status add_history(Brief& brief, const Ledger& ledger, const InstanceId& id) {
  Range range{.instance_id = id, .skip_heartbeats = true};
  size_t count = 0;
  bool prompted = false;
  TRY(ledger.for_each(range, [&](const EventLine& event) {
    brief.add(event);
    prompted = prompted || is_real_prompt(event);
    range.first = event.seq.next();
    return ++count < kOpeningEvents;
  }));
  if (count < kOpeningEvents) return ok();

  Range backwards = range;
  backwards.descending = true;
  std::optional<Seq> checkpoint;
  std::optional<Seq> prompt;
  count = 0;
  TRY(ledger.for_each(backwards, [&](const EventLine& event) {
    if (++count <= kClosingEvents) range.first = event.seq;
    if (!checkpoint && is_own_checkpoint(event)) checkpoint = event.seq;
    if (!prompt && is_real_prompt(event)) prompt = event.seq;
    // However far it is, or an early prompt would pass for the latest.
    if (prompted && !prompt) return true;
    return count < (checkpoint && prompt ? kClosingEvents : kSearchedEvents);
  }));
  const auto add = [&](const EventLine& event) {
    brief.add(event);
    return true;
  };
  for (const std::optional<Seq> seq : std::set{checkpoint, prompt}) {
    if (seq && *seq < range.first) TRY(ledger.for_each({*seq, *seq}, add));
  }
  return ledger.for_each(range, add);
}

// `instance` is how the reply shows it, and `before` what the warnings and the command are about.
Result<Json> brief_reply(const Ledgers& histories, const Instance& instance, const Instance& before,
                         const std::string& harness, Timestamp now,
                         BriefForm form = BriefForm::kFull) {
  Brief brief;
  for (const auto& ledger : histories) TRY(add_history(brief, *ledger, instance.id));
  std::vector<Warning> warnings = warnings_about(before, now);
  const std::string command = plan_resume(before, harness, warnings);
  Json reply = {{"instance", parse_stored(instance.to_text(now))},
                {"brief", brief.render(before, warnings, form)}};
  put(reply, "resume_command", command);
  reply["warnings"] = Json::array();
  for (const Warning& warning : warnings)
    reply["warnings"].push_back({{"code", warning.code}, {"message", warning.message}});
  return reply;
}

// Those that a hint may mean: any of a silent host's, and of a living host's only one named in
// full.
std::vector<Instance> on_other_hosts(const Context& context,
                                     const std::optional<InstanceId>& named) {
  if (context.followed.empty()) return {};
  std::vector<Instance> fleet = whole_fleet(context, context.committer.ahead());
  std::erase_if(fleet, [&](const Instance& instance) {
    const Instance* local = context.committer.ahead().find(instance.id);
    if (local && (local->profile == instance.profile || instance.conflict)) return true;
    if (local || instance.id == named) return false;
    const auto host = context.followed.find(fold_case(instance.profile->host));
    return host == context.followed.end() || !is_silent(context, host->second);
  });
  return fleet;
}

// The registry holds only where an instance's initial context is, and that may be in another log.
void carry_initial_context(const Context& context, const Instance& instance, Draft& adoption) {
  for (const auto& ledger : context.histories_of(instance.id)) {
    const Result<std::string> line = ledger->log().read(instance.context_seq);
    const Json event = line ? parse_stored(line.value()) : Json();
    if (text_at(event, "instance_id") != instance.id.text()) continue;
    Json data = adoption.data;
    data.update(pick(at(event, "data"), {"initial_context"}));
    if (dump(data).size() <= limits::kEventDataBytes) adoption.data = std::move(data);
  }
}

void resume_among(Context& context, const Request& request,
                  const std::vector<Instance>& elsewhere) {
  const auto decide = [&](const Registry& registry, const Json& args,
                          const World& world) -> Result<Decision> {
    Instances others;
    for (const Instance& instance : elsewhere) others.push_back(&instance);
    Decision decision = TRY(decide_resume(registry, others, args, world));
    const auto adopted = std::ranges::find(elsewhere, decision.subject, &Instance::id);
    if (adopted != elsewhere.end() && !decision.drafts.empty())
      carry_initial_context(context, *adopted, decision.drafts[decision.main]);
    return decision;
  };
  // A conversation that resumes an instance is where it goes on; a harness's name alone asks for a
  // command.
  const Json& given = at(request.args, "harness");
  const std::string harness = has(given, "session_id") ? "" : text_at(given, "name");
  perform_write(
      context, request.operation, request.args, request.caller, decide,
      [&context, harness, respond = request.respond](const Result<Written>& outcome) {
        if (!outcome) return respond(outcome.error());
        const Written& written = outcome.value();
        const Instance* current = context.ledger->state().registry.find(written.subject);
        if (!current && !has(written.reply, "before"))
          return respond(instance_not_found(written.subject.text()));
        const Instance before =
            has(written.reply, "before") ? Instance::load(at(written.reply, "before")) : *current;
        context.reader.run(
            [histories = context.histories_of(before.id),
             instance = written.seq && current ? *current : before, before, harness,
             seq = written.seq,
             is_held = current && current->profile->facts_text == before.profile->facts_text,
             now = context.now()]() -> Result<std::string> {
              Json reply = TRY(brief_reply(histories, instance, before, harness, now));
              if (seq) reply["seq"] = seq->value;
              if (!seq && !is_held) reply["needs_claim"] = true;
              return dump(reply);
            },
            respond);
      });
}

}  // namespace

void handle_brief(Context& context, Request request) {
  const Result<std::shared_ptr<Ledger>> ledger = context.ledger_for(request.args);
  if (!ledger) return request.respond(ledger.error());
  const Result<InstanceId> id =
      resolve_id(*ledger.value(), text_at(request.args, "instance_id"), {}, context.now());
  if (!id) return request.respond(id.error());
  std::optional<Instance> live;
  if (const Instance* found = ledger.value()->state().registry.find(id.value()))
    live = seen_from_here(context, *ledger.value(), *found);
  Worker& worker = live ? context.reader : context.chores;
  worker.run(
      [ledger = ledger.value(), histories = context.histories_of(id.value()), id = id.value(), live,
       form = flag_at(request.args, "short") ? BriefForm::kShort : BriefForm::kFull,
       now = context.now()]() -> Result<std::string> {
        const Instance instance = live ? *live : TRY(ledger->recall(id));
        return dump(TRY(brief_reply(histories, instance, instance, {}, now, form)));
      },
      std::move(request.respond));
}

void handle_resume(Context& context, const Request& request) {
  const std::optional<InstanceId> id = InstanceId::parse(text_at(request.args, "instance_id_hint"));
  const bool archived =
      id && !context.committer.ahead().find(*id) && context.ledger->log().mentions(*id);
  if (!archived) return resume_among(context, request, on_other_hosts(context, id));
  context.chores.run(
      [ledger = context.ledger, id] { return ledger->recall(*id); },
      [&context, request](const Result<Instance>& recalled) {
        if (!recalled) return request.respond(recalled.error());
        // Another resumer may have brought it back meanwhile.
        const bool still_archived = !context.committer.ahead().find(recalled.value().id);
        resume_among(context, request,
                     still_archived ? std::vector{recalled.value()} : std::vector<Instance>());
      });
}

}  // namespace rollcall
