#include "projections/registry/instance_reply.h"

namespace rollcall {

InstanceReply reply_of(const Instance& instance, Timestamp now) {
  const Facts& facts = *instance.profile;
  const ShownAs shown = instance.shown_as();
  InstanceReply reply{
      .instance_id = instance.id,
      .project = facts.project,
      .type = facts.type,
      .status = instance.status,
      .state = instance.state_with_subagents(),
      .ending = instance.ending,
      .created_at = instance.created_at,
      .last_heartbeat = instance.last_heartbeat,
      .age_seconds = std::max<int64_t>((now - instance.last_heartbeat).count() / 1000, 0),
      .current_seq = instance.current_seq,
      .context_percent = instance.context_percent,
      .current_epic = instance.current_epic,
      .context_reported = instance.context_reported,
      .shown_as = shown,
      .last_progress = instance.last_progress,
      .title = instance.title(),
      .last_prompt = instance.last_prompt,
      .last_reply = instance.last_reply,
      .reply_end = instance.reply_end.empty() ? instance.last_reply : instance.reply_end,
      .failure = instance.failure,
      .needs_you = instance.needs_you(),
      .one_shot = facts.seat.one_shot,
      .sandboxed = facts.sandboxed,
      .cut_short = instance.cut_short(),
      .parent_id = facts.parent_id,
      .previous_id = facts.previous_id,
      .agent_id = facts.agent_id,
      .identity = facts.identity,
      .host = facts.host,
      .user = facts.user,
      .harness = facts.harness,
      .model = facts.model,
      .git = facts.git,
      .terminal = facts.terminal,
      .launch = facts.launch,
      .address_type = facts.address_type,
      .unroutable = facts.unroutable,
      .tags = facts.tags,
      .process = {facts.process.pid},
      .alive = instance.alive(),
      .imported = instance.imported_at.has_value(),
      .conflict = instance.conflict};
  if (instance.status == InstanceStatus::kStale) reply.stale_reason = instance.reason;
  if (instance.closed()) {
    reply.closed_at = instance.closed_at;
    reply.close_reason = instance.reason;
  }
  if (instance.state != InstanceState::kUnknown) reply.state_since = instance.state_since;
  const OpenCall* call = instance.present_call();
  if (call && (shown == ShownAs::kWaiting || shown == ShownAs::kWorking)) reply.doing = call->doing;
  const TurnLeft& left = instance.turn_left;
  const bool was_cut = shown == ShownAs::kLost || shown == ShownAs::kGone || reply.cut_short ||
                       left.need == Need::kCutOff;
  if (was_cut && left.stopped_in_turn)
    reply.was_doing = left.was_doing.empty() ? instance.last_prompt : left.was_doing;
  if (reply.needs_you == Need::kCutOff) reply.doing = reply.was_doing;
  return reply;
}

InstanceReply reply_of(const Instance& instance, Timestamp now, const OwnPrices& prices) {
  InstanceReply reply = reply_of(instance, now);
  const bool has_any = !instance.usage.empty() || !instance.subagents.usage.empty();
  if (has_any && !instance.has_usage_elsewhere)
    reply.usage = priced_sum(instance.usage, instance.subagents.usage, prices);
  return reply;
}

}  // namespace rollcall
