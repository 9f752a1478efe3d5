#include "core/base/text.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Command define_brief() {
  const auto show = [](const Json& reply) {
    say_lines(text_at(reply, "brief"));
    if (has(reply, "resume_command"))
      say_lines("\n## To resume\n    " + printable(text_at(reply, "resume_command")));
  };
  return command_for("get_brief", "brief", "Show what a successor to an instance needs to know",
                     "  rollcall brief 8f4a2b", show);
}

}  // namespace rollcall
