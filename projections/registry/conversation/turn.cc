#include "projections/registry/conversation/turn.h"

#include "core/base/text.h"

namespace rollcall {

void apply_work(Instance& instance, const Event& event) {
  using namespace events;
  const Timestamp time = event.moment();
  instance.has_worked = true;
  instance.follow(event);
  // Only a harness tells of a call's end late. Any other agent has gone back to work.
  if (event.is<ToolFinished>() && !instance.profile->hooked) instance.go_on(time);

  if (const auto* checkpoint = event.as<Checkpoint>())
    instance.compacted |= checkpoint->trigger == Trigger::kCompaction;
  if (event.is<Prompt, ToolFinished, Compacted>()) instance.compacted = false;
  if (event.is<Prompt, ToolStarted, ToolFinished, TurnEnded>()) instance.last_progress = time;
  if (event.is<Prompt, ToolStarted>()) instance.last_begun = time;

  if (const auto* asked = event.as<Prompt>(); asked && asked->prompt && !asked->automatic) {
    instance.last_prompt = one_line(*asked->prompt, limits::kLineChars);
    if (instance.first_prompt.empty()) instance.first_prompt = instance.last_prompt;
  }
  if (const auto* ended = event.as<TurnEnded>()) {
    instance.interrupted =
        ended->outcome == "interrupted" || (ended->observed && ended->outcome.empty());
    instance.last_reply = one_line(ended->reply, limits::kLineChars);
  }
}

}  // namespace rollcall
