#include "net/api/replies/wake.h"

#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

void show_wake(const api::WakeReply& reply) {
  if (reply.delivery == api::Delivery::kImmediate) return say("Woken.", Style::kGood);
  say(fmt::format("It gets the message on its next turn{}.",
                  reply.reason.empty() ? "" : " (" + reply.reason + ")"));
}

}  // namespace

Command define_wake() {
  Command command = command_for(
      "wake_instance", "wake", "Leave a message for a conversation, and nudge it if that is safe",
      "  rollcall wake odin-PS-8f4a2b --message 'CI is green; merge it'\n  "
      "rollcall wake odin-PS-8f4a2b 'Rebase first' --policy next_turn",
      showing<api::WakeReply>(show_wake));
  command.option("message").positional = "MESSAGE";
  return command;
}

}  // namespace rollcall
