#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Command define_recap() {
  Command command =
      command_for("get_recap", "recap", "Write a stand-up: what got done, by project, in Markdown",
                  "  rollcall recap\n  rollcall recap --since yesterday --project odin");
  command.run = [](Invocation& invocation) {
    return ask_and_show(invocation, "get_recap",
                        [](const Json& reply) { say_lines(text_at(reply, "markdown")); });
  };
  return command;
}

}  // namespace rollcall
