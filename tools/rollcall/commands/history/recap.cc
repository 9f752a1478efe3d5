#include "projections/history/replies.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Command define_recap() {
  Command command =
      command_for("get_recap", "recap", "Write a stand-up: what got done, by project, in Markdown",
                  "  rollcall recap\n  rollcall recap --since yesterday --project odin");
  command.run = [](Invocation& invocation) {
    const auto show = [](const history::RecapReply& reply) { say_lines(reply.markdown); };
    return ask_and_show(invocation, "get_recap", showing<history::RecapReply>(show));
  };
  return command;
}

}  // namespace rollcall
