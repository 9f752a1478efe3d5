#include "projections/registry/writes/observation.h"

#include "core/events/words.h"
#include "projections/registry/writes/heartbeat.h"

namespace rollcall {
namespace {

void add_observed_state(Decision& decision, const Instance& instance, InstanceState state) {
  decision.add({instance.id, events::Linked{{.state = state, .observed = true}}});
}

void add_description(Decision& decision, const Instance& instance, const Observation& seen) {
  Facts next = *instance.profile;
  if ((seen.named || !next.named) && !instance.has_erased && next.title != kErased)
    overlay(next, {.title = seen.title, .named = seen.named});
  overlay(next, {.model = seen.model});
  events::Linked news;
  note_changes(news, *instance.profile, next);
  if (!instance.context_reported || seen.context_percent != instance.context_percent)
    news.context_percent = seen.context_percent;
  if (codec::is_blank(news)) return;
  news.observed = true;
  decision.add({instance.id, std::move(news)});
  add_context_checkpoint(decision, instance.id, instance.context_percent,
                         seen.context_percent.value_or(0));
}

// What a file said before the hook that last spoke is out of date.
void add_states(Decision& decision, const Instance& instance, std::vector<const Instance*> family,
                const Observation& seen) {
  using enum InstanceState;
  const bool busy = instance.is_in_turn();
  // Gemini CLI's hook ends a turn that failed as it does any other that has no reply.
  const bool failed_untold = seen.outcome == "failed" && instance.last_reply.empty() &&
                             instance.turn_left.need == Need::kDone;
  if (seen.state == kIdle && (busy || failed_untold) && seen.state_at > instance.last_begun) {
    return decision.add(
        {instance.id,
         events::TurnEnded{.outcome = seen.outcome, .observed = true, .failure = seen.failure}});
  }
  const OpenCall* call = instance.present_call();
  if (call && call->asking && !call->command.empty() && call->command == seen.running_command)
    return add_observed_state(decision, instance, kWorking);

  family.push_back(&instance);
  std::erase_if(family, [](const Instance* one) { return one->state != kWaiting; });
  for (const Instance* waiting : family) {
    if (seen.state == kWorking && seen.state_at > waiting->state_since)
      add_observed_state(decision, *waiting, kWorking);
  }
  if (seen.state == kWaiting && busy && family.empty() && seen.state_at > instance.last_progress)
    add_observed_state(decision, instance, kWaiting);
}

}  // namespace

void add_observation(Decision& decision, const Registry& registry, const Instance& instance,
                     const Observation& seen) {
  add_description(decision, instance, seen);

  std::vector<const Instance*> running;
  for (const Instance* child : registry.open_subagents(instance)) {
    const bool stopped = std::ranges::count(seen.stopped_agents, child->profile->agent_id) > 0 ||
                         seen.quiet_at > std::max(child->state_since, child->last_begun);
    if (stopped) {
      decision.add({child->id, events::Closed{{"stopped"}}});
    } else {
      running.push_back(child);
    }
  }
  add_states(decision, instance, std::move(running), seen);
}

void add_limits(Decision& decision, const Registry& registry, const InstanceId& id,
                const HarnessFacts& harness, events::Limits told, Timestamp now) {
  events::Limits news = registry.plan_limits().news_in(harness, std::move(told), now);
  if (!news.windows.empty()) decision.add({id, std::move(news)});
}

}  // namespace rollcall
