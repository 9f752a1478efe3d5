#include "projections/registry/writes/import.h"

#include "core/base/text.h"
#include "projections/registry/writes/registration.h"

namespace rollcall {

Result<Decision> decide_import(const Registry& registry, ImportedPart part, const World& world) {
  Decision decision{.subject = part.id};
  // Its sandbox could read whatever was added from a transcript of the host's.
  if (const Instance* known = registry.find(part.id); known && known->profile->sandbox.is_guest)
    return decision;
  if (part.id.empty()) {
    Facts& facts = part.facts;
    const auto instance_of = [&](std::string_view session, std::string_view agent = {}) {
      return registry.of_session(facts.harness.name, session, agent);
    };
    if (instance_of(facts.harness.session_id, facts.agent_id))
      return fail(Code::kRequestConflict, "It was registered while its transcript was read");
    if (const Instance* parent = instance_of(facts.harness.session_id))
      facts.parent_id = parent->id;
    if (const Instance* origin = instance_of(part.forked_from)) facts.previous_id = origin->id;
    facts.forked = !facts.previous_id.empty();
    add_registration(decision, registry, std::move(facts), {{.created_at = part.begun}}, world);
    decision.drafts[0].occurred_at = part.begun;
    decision.add({decision.subject, events::Closed(), part.ended});
  }
  // The close comes last, if there is room for it in the first commit.
  const bool is_short = part.id.empty() && part.drafts.size() < kImportedAtOnce - 2;
  decision.drafts.insert(decision.drafts.end() - (is_short ? 1 : 0),
                         std::make_move_iterator(part.drafts.begin()),
                         std::make_move_iterator(part.drafts.end()));
  for (Draft& draft : decision.drafts) {
    draft.instance_id = decision.subject;
    draft.imported = true;
  }
  // Its tokens count, but it is nobody's work.
  if (part.id.empty() && part.is_overhead) decision.add({decision.subject, events::Archived()});
  return decision;
}

Draft found_running(const Instance& instance, const TerminalCandidate& candidate, Timestamp now) {
  events::Resumed event;
  note_changes(event, {},
               {.process = candidate.seat.front,
                .launch = candidate.launch,
                .terminal = candidate.terminal});
  if (instance.profile->seat.one_shot && !candidate.seat.one_shot) event.seat.set({});
  return {.instance_id = instance.id, .body = event, .occurred_at = now, .imported = true};
}

void apply_imported(Instance& instance, const Event& event) {
  const Timestamp time = event.moment();
  if (event.is<events::Registered>()) {
    instance.status = InstanceStatus::kClosed;
    instance.imported_at = event.date();
  } else if (event.is<events::Resumed>()) {
    instance.status = InstanceStatus::kActive;
    instance.reason.clear();
    instance.heard_seq = event.seq;
  } else if (event.is<events::Closed>()) {
    instance.closed_seq = event.seq;
  }
  if (instance.imported_at) {
    instance.last_heartbeat = std::max(instance.last_heartbeat, time);
    instance.closed_at = std::max(instance.closed_at, time);
  }
  if (events::is_reserved(event.type)) return;
  instance.has_worked = true;
  const bool is_latest = time >= instance.last_progress;
  if (is_latest) instance.last_progress = time;
  if (const auto* asked = event.as<events::Prompt>(); asked && asked->prompt && !asked->automatic) {
    const std::string line = one_line(*asked->prompt, limits::kLineChars);
    if (is_latest) instance.last_prompt = line;
    if (instance.first_prompt.empty() || time < instance.created_at) instance.first_prompt = line;
    instance.created_at = std::min(instance.created_at, time);
  }
  if (const auto* ended = event.as<events::TurnEnded>(); ended && is_latest)
    instance.note_turn_end(*ended);
}

}  // namespace rollcall
