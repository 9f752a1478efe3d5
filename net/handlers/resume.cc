#include "net/handlers/resume.h"

#include <set>

#include "core/base/text.h"
#include "net/api/operations/resume_instance.h"
#include "net/api/replies/brief.h"
#include "net/engine/sandbox_caller.h"
#include "net/handlers/instances.h"
#include "net/handlers/resume_plan.h"
#include "projections/brief/brief.h"
#include "projections/registry/instance_reply.h"

namespace rollcall {
namespace {

// A start hook waits for the brief, so a long history is read only at its two ends, and as far back
// as it takes to find the agent's last checkpoint and latest prompt.
constexpr size_t kOpeningEvents = 200;
constexpr size_t kClosingEvents = 2000;
constexpr size_t kSearchedEvents = 30'000;

bool is_own_checkpoint(const EventLine& event) {
  return event.type == events::Checkpoint::kType &&
         decode<events::Checkpoint>(event.data).trigger == events::Trigger::kAgent;
}

bool is_real_prompt(const EventLine& event) {
  return event.type == events::Prompt::kType && !decode<events::Prompt>(event.data).automatic;
}

Status read_history(const Ledger& ledger, const InstanceId& id,
                    const std::function<void(const EventLine&)>& take) {
  Range range{.instance_id = id, .skip_heartbeats = true};
  size_t count = 0;
  bool prompted = false;
  TRY(ledger.for_each(range, [&](const EventLine& event) {
    take(event);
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
    take(event);
    return true;
  };
  for (const std::optional<Seq> seq : std::set{checkpoint, prompt}) {
    if (seq && *seq < range.first) TRY(ledger.for_each({*seq, *seq}, add));
  }
  return ledger.for_each(range, add);
}

// An import may add a conversation's start after its end.
Status add_history(Brief& brief, const Ledger& ledger, const InstanceId& id) {
  std::deque<history::Stored> stored;
  TRY(read_history(ledger, id,
                   [&](const EventLine& event) { stored.emplace_back(event.to_line()); }));
  std::vector<const Event*> events;
  events.reserve(stored.size());
  for (const history::Stored& one : stored) events.push_back(&one.event);
  if (std::ranges::any_of(events, &Event::imported))
    std::ranges::stable_sort(events, {}, &Event::moment);
  for (const Event* event : events) brief.add(*event);
  return ok();
}

// A fork has the task of the conversation that it is a copy of.
Status add_task(Brief& brief, const Ledger& ledger, const Instance& fork) {
  return ledger.for_each({.instance_id = fork.profile->previous_id, .skip_heartbeats = true},
                         [&](const EventLine& event) {
                           if (Event(event).moment() > fork.created_at) return false;
                           if (is_real_prompt(event)) brief.add(Event(event));
                           return !is_real_prompt(event);
                         });
}

// Where an instance is to go on.
struct Destination {
  std::string harness;  // Empty for its own.
  bool is_unsandboxed = false;
  bool is_in_sandbox = false;  // The caller is.
};

// `instance` is how the reply shows it, and `before` what the warnings and the command are about.
Result<api::BriefReply> brief_reply(const Ledgers& histories, const Instance& instance,
                                    const Instance& before, const Destination& destination,
                                    Timestamp now, BriefForm form = BriefForm::kFull) {
  Brief brief;
  if (instance.profile->forked && !histories.empty()) TRY(add_task(brief, *histories[0], instance));
  for (const auto& ledger : histories) TRY(add_history(brief, *ledger, instance.id));
  std::vector<Warning> warnings = warnings_about(before, now);
  api::BriefReply reply{.instance = reply_of(instance, now)};
  if (!before.profile->sandboxed || destination.is_unsandboxed) {
    reply.resume_command = plan_resume(before, destination.harness, warnings);
  } else {
    reply.sandbox_command = plan_resume_inside(before);
    if (destination.is_in_sandbox) reply.resume_command = reply.sandbox_command;
  }
  reply.brief = brief.render(before, warnings, form);
  for (const Warning& warning : warnings)
    reply.warnings.push_back({std::string(warning.code), warning.message});
  return reply;
}

// Those that a hint may mean: any of a silent host's, and of a living host's only one named in
// full.
std::vector<Instance> on_other_hosts(const Hosts& hosts, const Registry& ahead,
                                     const std::optional<InstanceId>& named) {
  if (hosts.followed.empty()) return {};
  Roll fleet = hosts.whole_fleet(ahead);
  std::erase_if(fleet.all, [&](const Instance* one) {
    const Instance& instance = *one;
    const Instance* local = ahead.find(instance.id);
    if (local && (local->profile == instance.profile || instance.conflict)) return true;
    if (local || instance.id == named) return false;
    const auto host = hosts.followed.find(fold_case(instance.profile->host));
    return host == hosts.followed.end() || !hosts.is_silent(host->second);
  });
  std::vector<Instance> meant(fleet.all.size());
  std::ranges::transform(fleet.all, meant.begin(), [](const Instance* one) { return *one; });
  return meant;
}

// The registry holds only where an instance's initial context is, and that may be in another log.
void carry_initial_context(const Hosts& hosts, const Instance& instance, Draft& adoption) {
  Json& carried = std::get<events::Resumed>(adoption.body).initial_context;
  for (const auto& ledger : hosts.histories_of(instance.id)) {
    const Result<Json> found = ledger->initial_context_of(instance);
    if (found && !found.value().is_null()) carried = found.value();
  }
  if (adoption.data().size() > limits::kEventDataBytes) carried = {};
}

// `archived` is the instance that the hint names, if that is archived.
void resume(const Hosts& hosts, WritePath& writes, Worker& briefs, const ResumeRequest& request,
            const Call& call, const std::optional<Instance>& archived) {
  const auto meant = std::make_shared<std::optional<Instance>>();  // Stays empty for a retry.
  const auto decide = [&hosts, meant, archived](const Registry& registry,
                                                const ResumeRequest& passed,
                                                const World& world) -> Result<Decision> {
    std::vector<Instance> elsewhere;
    if (!archived) {
      elsewhere = on_other_hosts(hosts, registry, InstanceId::parse(passed.instance_id_hint));
    } else if (!registry.find(archived->id)) {  // Another may have brought it back meanwhile.
      elsewhere = {*archived};
    }
    auto [decision, before] = TRY(decide_resume(registry, pointers_to(elsewhere), passed, world));
    if (std::ranges::count(elsewhere, before.id, &Instance::id) > 0 && !decision.drafts.empty())
      carry_initial_context(hosts, before, decision.drafts[decision.main]);
    *meant = before;
    return decision;
  };
  // A conversation that resumes an instance is where it goes on; a harness's name alone asks for a
  // command.
  const Destination destination{request.harness.session_id.empty() ? request.harness.name : "",
                                request.unsandboxed, request.is_from_sandbox};
  const auto reply = [&, meant, destination,
                      respond = call.respond](const Result<Written>& written) {
    if (!written) return respond(written.error());
    const std::optional<Seq> seq = written.value().reply.seq;
    const Instance* current = writes.ledger.state().registry.find(written.value().subject);
    if (!current && !*meant) return respond(instance_not_found(written.value().subject.text()));
    const Instance before = *meant ? **meant : *current;
    const bool is_held =
        current && encode<Facts>(*current->profile) == encode<Facts>(*before.profile);
    briefs.run(
        [=, histories = hosts.histories_of(before.id),
         instance = seq && current ? *current : before,
         now = writes.committer.now()]() -> Result<std::string> {
          api::BriefReply brief = TRY(brief_reply(histories, instance, before, destination, now));
          brief.seq = seq.value_or(Seq());
          brief.needs_claim = !seq && !is_held;
          return encode(brief);
        },
        respond);
  };
  writes.perform(request, call, decide, reply);
}

}  // namespace

Status handle_brief(const Hosts& hosts, Workers& workers, const api::BriefRequest& request,
                    const Call& call) {
  const bool is_guest = call.caller.is_guest;
  if (is_guest) {
    const Instance* own = hosts.own->state().registry.find(request.instance_id);
    if (!own || !request.host.empty() || !call.caller.sandbox->owns(*own))
      return closed_to_guests();
  }
  const std::shared_ptr<Ledger> ledger = TRY(hosts.ledger_of(request.host));
  const InstanceId id = TRY(resolve_id(*ledger, request.instance_id, {}, call.now));
  std::optional<Instance> live;
  if (const Instance* found = ledger->state().registry.find(id))
    live = hosts.seen_from_here(*ledger, *found);
  const BriefForm form = request.is_short ? BriefForm::kShort : BriefForm::kFull;
  const auto write = [=, histories = hosts.histories_of(id),
                      now = call.now]() -> Result<std::string> {
    const Instance instance = live ? *live : TRY(ledger->recall(id));
    api::BriefReply reply = TRY(brief_reply(histories, instance, instance, {}, now, form));
    if (is_guest) reply.instance = as_shown_to_guest(std::move(reply.instance));
    return encode(reply);
  };
  workers.briefs.answer(call.caller.left, write, call.respond);
  return ok();
}

Status handle_resume(const Hosts& hosts, WritePath& writes, Workers& workers, ResumeRequest request,
                     const Call& call) {
  request.is_from_sandbox = call.caller.is_in_other_pid_namespace;
  const Registry& ahead = writes.committer.ahead();
  const std::optional<InstanceId> id = InstanceId::parse(request.instance_id_hint);
  if (!id || ahead.find(*id) || !hosts.own->log().mentions(*id)) {
    resume(hosts, writes, workers.briefs, request, call, std::nullopt);
    return ok();
  }
  workers.briefs.answer(
      call.caller.left, [&hosts, id] { return hosts.own->recall(*id); },
      [&, request, call](const Result<Instance>& archived) {
        if (!archived) return call.respond(archived.error());
        resume(hosts, writes, workers.briefs, request, call, archived.value());
      });
  return ok();
}

}  // namespace rollcall
