#include "projections/registry/conversation/turn.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

bool has_stopped(const Instance& instance) {
  return instance.closed() || instance.process_ended() || instance.lost();
}

void end_turn(Instance& instance, const events::TurnEnded& end, Seq seq) {
  // The transcript has told of a failure, and the hook that follows does not know of it.
  if (instance.turn_left.need == Need::kFailed && end.outcome.empty()) return;
  instance.interrupted = end.outcome == "interrupted" || (end.observed && end.outcome.empty());
  instance.note_turn_end(end);
  // A server may finish the turn, or give it up, after the terminal has gone.
  if (has_stopped(instance)) {
    instance.turn_left.stopped_in_turn &= instance.interrupted;
    return;
  }
  instance.turn_left = {};
  if (instance.interrupted) return;
  instance.turn_left = {end.outcome == "failed" ? Need::kFailed : Need::kDone, seq};
}

}  // namespace

void apply_work(Instance& instance, const Event& event) {
  using namespace events;
  const Timestamp time = event.moment();
  if (event.is<Prompt>() && !instance.is_in_turn()) instance.words_until = time;
  instance.has_worked = true;
  instance.follow(event);
  // Only a harness tells of a call's end late. Any other agent has gone back to work.
  if (event.is<ToolFinished>() && !instance.profile->hooked) instance.go_on(time);

  if (const auto* checkpoint = event.as<Checkpoint>())
    instance.compacted |= checkpoint->trigger == Trigger::kCompaction;
  if (event.is<Prompt, ToolFinished, Compacted>()) instance.compacted = false;
  if (event.is<Prompt, ToolStarted, ToolFinished, TurnEnded>()) instance.last_progress = time;
  if (event.is<Prompt, ToolStarted>() && !event.observed()) instance.last_begun = time;

  if (const auto* asked = event.as<Prompt>(); asked && asked->prompt && !asked->automatic) {
    instance.last_prompt = one_line(*asked->prompt, limits::kLineChars);
    if (instance.first_prompt.empty()) instance.first_prompt = instance.last_prompt;
  }
  if (const auto* ended = event.as<TurnEnded>()) end_turn(instance, *ended, event.seq);
}

void leave_turn_at_stop(Instance& instance, const Event& event) {
  const bool is_only_silent =
      event.is<events::Stale>() && event.as<events::Stop>()->reason == reasons::kTimeout;
  if (is_only_silent) return;
  TurnLeft& left = instance.turn_left;
  left = {.stopped_in_turn = left.stopped_in_turn, .was_doing = left.was_doing};
  if (!instance.is_in_turn()) return;
  const OpenCall* call = instance.present_call();
  left.stopped_in_turn = true;
  left.was_doing = call ? call->doing : "";
}

void leave_turn_at_resume(Instance& instance, const Event& event) {
  if (!has_stopped(instance)) return;
  TurnLeft& left = instance.turn_left;
  const bool was_lost = instance.lost() || instance.process_ended();
  if (!was_lost || !left.stopped_in_turn) {
    left = {};
    return;
  }
  left.need = Need::kCutOff;
  left.need_seq = event.seq;
}

void forget_turn_if_going_on(Instance& instance) {
  const TurnLeft& left = instance.turn_left;
  const bool has_any =
      left.need != Need::kNone || left.stopped_in_turn || !instance.failure.empty();
  if (!has_any || !instance.is_in_turn() || has_stopped(instance)) return;
  instance.turn_left = {};
  instance.failure.clear();
}

void apply_seen_or_unseen(Instance& instance, const Event& event) {
  TurnLeft& left = instance.turn_left;
  if (event.is<events::Seen>()) left.need_seq = {};
  left.unseen = left.need_seq != Seq{};
}

}  // namespace rollcall
